"""Prints a run as tables."""

from typing import Any

from results import CEILING, OURS, PEERS, Results, Row, name_size


def format_number(value: float) -> str:
    return f"{value:,.0f}" if value >= 100 else f"{value:.3g}"


def format_time(row: Row) -> str:
    return f"{format_number(row['median_us'])} ±{100 * row['spread']:.0f}%"


def describe(row: Row) -> str:
    facts = [f"{row[key]:,.0f} {key}" for key in ("corners", "tracks", "features", "matches")
             if key in row]
    if "bytes" in row:
        facts.append(f"{format_number(row['bytes'] / row['median_us'] / 1e3)} GB/s")
    if row["name"].startswith(("pipeline", "track")):
        facts.append(f"{format_number(1e6 / row['median_us'])} frames/s")
    if "uploaded_bytes" in row:
        facts.append(f"{row['uploaded_bytes']:,.0f} B up")
    if "launches" in row:
        facts.append(f"launches: {row['launches']:g}")
    if row.get("late_allocations"):
        facts.append(f"allocations after warm-up: {row['late_allocations']:g}")
    return ", ".join(facts)


def print_progress(row: Row) -> None:
    outcome = (f"FAILED: {row['error']}" if "error" in row
               else f"{format_time(row):>16} us  {describe(row)}")
    label = f"{row['implementation']:14}{row['name']:27}{name_size(row['size']):>9}"
    print(f"{label} {outcome}".rstrip(), flush=True)


def print_table(lines: list[list[str]], alignments: str) -> None:
    widths = [max(map(len, column)) for column in zip(*lines)]
    print()
    for line in lines:
        cells = zip(line, alignments, widths)
        print("  ".join(f"{text:{align}{width}}" for text, align, width in cells).rstrip())


def print_times(results: Results) -> None:
    peers = [peer for peer in PEERS if results.of(peer)]
    rows = results.of(OURS, CEILING)
    names = [row["name"] for row in rows]
    lines = [["us a frame (speed-up)", "size", OURS, *(PEERS[peer] for peer in peers), ""]]

    for row in sorted(rows, key=lambda row: names.index(row["name"])):
        speed_ups = results.speed_ups(row)
        cells = []
        for peer in peers:
            theirs = results.find(row["name"], row["size"], peer)
            cells.append(f"{format_time(theirs)} ({format_number(speed_ups[peer])}x)"
                         if theirs else "")
        name = row["name"] + (" (ceiling)" if row["implementation"] == CEILING else "")
        lines.append([name, name_size(row["size"]), format_time(row), *cells, describe(row)])
    print_table(lines, "<>>" + ">" * len(peers) + "<")


def print_targets(verdicts: list[dict[str, Any]]) -> None:
    outcomes = {True: "met", False: "MISSED", None: "not measured"}
    lines = [["target", "goal", "measured", "", ""]]
    for verdict in verdicts:
        value = "" if verdict["value"] is None else format_number(verdict["value"])
        lines.append([verdict["work"], verdict["goal"], value, verdict["unit"],
                      outcomes[verdict["met"]]])
    print_table(lines, "<>><<")


def print_report(results: Results, verdicts: list[dict[str, Any]]) -> None:
    print_table([[key, value] for key, value in results.about.items()], "<<")
    print_times(results)
    print_targets(verdicts)
    print()
    for note in results.notes:
        print(note)
    for row in results.rows:
        if "error" in row:
            print_progress(row)
