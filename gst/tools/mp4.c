#include "gst/tools/mp4.h"

#include <errno.h>
#include <gst/gst.h>
#include <unistd.h>

#define HEADER_SIZE 8
#define SECONDS_FROM_1904_TO_1970 G_GINT64_CONSTANT (2082844800)
#define LOCATION_BOX "\251xyz"
#define APPLE_LOCATION_KEY "com.apple.quicktime.location.ISO6709"
#define LANGUAGE_ENGLISH 0x15c7

/* A file is a row of boxes, and so is the body of many a box. One that was not found is empty. */
typedef struct {
  const guint8 *header, *body;
  gsize size;
} Box;

static Box
skip (Box box, gsize size)
{
  return box.size > size ? (Box){ box.header, box.body + size, box.size - size } : (Box){ 0 };
}

/* Takes the first box off @row. */
static gboolean
next_box (Box *row, Box *box)
{
  if (row->size < HEADER_SIZE)
    return FALSE;

  guint64 size = GST_READ_UINT32_BE (row->body);
  gsize header_size = HEADER_SIZE;
  if (size == 1 && row->size >= 2 * HEADER_SIZE) {
    size = GST_READ_UINT64_BE (row->body + HEADER_SIZE);
    header_size = 2 * HEADER_SIZE;
  }
  if (size < header_size || size > row->size)
    return FALSE;

  *box = (Box){ row->body, row->body + header_size, size - header_size };
  *row = skip (*row, size);
  return TRUE;
}

static gboolean
has_type (Box box, const char *type)
{
  return memcmp (box.header + 4, type, 4) == 0;
}

/* @path is of the form "mdia/hdlr". */
static Box
find_box (Box parent, const char *path)
{
  Box box;

  while (next_box (&parent, &box)) {
    if (!has_type (box, path))
      continue;
    if (path[4] == '\0')
      return box;
    parent = box;
    path += 5;
  }
  return (Box){ 0 };
}

static Box
find_movie (GMappedFile *file)
{
  const guint8 *start = (const guint8 *) g_mapped_file_get_contents (file);

  return find_box ((Box){ NULL, start, g_mapped_file_get_length (file) }, "moov");
}

static char *
copy_location (Box text)
{
  if (text.size == 0)
    return NULL;
  return g_strndup ((const char *) text.body, MIN (text.size, MP4_MAX_LOCATION_LENGTH));
}

/* The items of Apple's list are in the order of its keys, and their type is the key's number. */
static char *
read_apple_location (Box meta)
{
  Box keys = skip (find_box (meta, "keys"), 8), key;

  for (guint32 number = 1; next_box (&keys, &key); number++) {
    char type[5] = "";

    if (key.size != strlen (APPLE_LOCATION_KEY) ||
        memcmp (key.body, APPLE_LOCATION_KEY, key.size) != 0)
      continue;
    GST_WRITE_UINT32_BE (type, number);
    return copy_location (skip (find_box (find_box (find_box (meta, "ilst"), type), "data"), 8));
  }
  return NULL;
}

/* 3GPP's form has a name and a role, and then the degrees with 16 bits of fraction. */
static char *
read_3gpp_location (Box box)
{
  Box name = skip (box, 6);
  if (name.size == 0)
    return NULL;

  Box degrees = skip (name, strnlen ((const char *) name.body, name.size) + 2);
  if (degrees.size < 8)
    return NULL;
  return g_strdup_printf ("%+08.4f%+09.4f/",
                          (gint32) GST_READ_UINT32_BE (degrees.body + 4) / 65536.0,
                          (gint32) GST_READ_UINT32_BE (degrees.body) / 65536.0);
}

static char *
name_data_track (Box track)
{
  static const char *const media[] = { "vide", "soun", "text", "sbtl", "subt", "subp", NULL };
  Box handler = skip (find_box (track, "mdia/hdlr"), 8);
  Box format = skip (find_box (track, "mdia/minf/stbl/stsd"), 12);

  if (handler.size < 4 || format.size < 4)
    return NULL;

  g_autofree char *kind = g_strndup ((const char *) handler.body, 4);
  if (g_strv_contains (media, kind))
    return NULL;
  if (g_str_equal (kind, "tmcd"))
    return g_strdup ("timecode");
  if (memcmp (format.body, "gpmd", 4) == 0)
    return g_strdup ("GoPro telemetry");
  return g_strdup_printf ("data (%.4s)", (const char *) format.body);
}

void
mp4_erase_duration (guint8 *bytes, gsize size)
{
  Box movie = find_box ((Box){ NULL, bytes, size }, "moov"), header = find_box (movie, "mvhd");

  if (header.size < 32 || find_box (movie, "mvex").header)
    return;

  /* Version 1 has times of 8 bytes. Two of them and the time scale come before the duration. */
  gsize time_size = header.body[0] == 1 ? 8 : 4;
  memset (bytes + (header.body - bytes) + 8 + 2 * time_size, 0, time_size);
}

void
mp4_inspect (const char *path, char **location, GPtrArray *data_tracks)
{
  g_autoptr (GMappedFile) file = g_mapped_file_new (path, FALSE, NULL);
  if (!file)
    return;

  Box movie = find_movie (file), box;
  *location = copy_location (skip (find_box (movie, "udta/" LOCATION_BOX), 4));
  if (!*location)
    *location = read_apple_location (find_box (movie, "meta"));
  if (!*location)
    *location = read_apple_location (skip (find_box (movie, "udta/meta"), 4));
  if (!*location)
    *location = read_3gpp_location (find_box (movie, "udta/loci"));

  while (next_box (&movie, &box)) {
    char *name = has_type (box, "trak") ? name_data_track (box) : NULL;
    if (name)
      g_ptr_array_add (data_tracks, name);
  }
}

/* The headers of a movie, a track and its media all start with a version and the creation time. */
static void
set_time (Box header, guint64 time)
{
  if (header.size < 12)
    return;
  if (header.body[0] == 1)
    GST_WRITE_UINT64_BE (header.body + 4, time);
  else
    GST_WRITE_UINT32_BE (header.body + 4, time);
}

static void
set_times (Box movie, GDateTime *created)
{
  guint64 time = g_date_time_to_unix (created) + SECONDS_FROM_1904_TO_1970;
  Box box;

  set_time (find_box (movie, "mvhd"), time);
  while (next_box (&movie, &box)) {
    if (!has_type (box, "trak"))
      continue;
    set_time (find_box (box, "tkhd"), time);
    set_time (find_box (box, "mdia/mdhd"), time);
  }
}

static void
grow (Box box, gsize size)
{
  GST_WRITE_UINT32_BE (box.header, GST_READ_UINT32_BE (box.header) + size);
}

static void
put_header (GByteArray *bytes, const char *type, gsize body_size)
{
  guint32 size = GUINT32_TO_BE (HEADER_SIZE + body_size);

  g_byte_array_append (bytes, (const guint8 *) &size, sizeof size);
  g_byte_array_append (bytes, (const guint8 *) type, 4);
}

/* Makes the box, and room for it at the start of the user data. Returns that place. */
static const guint8 *
make_location (Box movie, const char *location, GByteArray *bytes)
{
  Box user_data = find_box (movie, "udta");
  gsize length = strlen (location);
  const guint16 prefix[] = { GUINT16_TO_BE (length), GUINT16_TO_BE (LANGUAGE_ENGLISH) };

  if (!user_data.header)
    put_header (bytes, "udta", HEADER_SIZE + sizeof prefix + length);
  put_header (bytes, LOCATION_BOX, sizeof prefix + length);
  g_byte_array_append (bytes, (const guint8 *) prefix, sizeof prefix);
  g_byte_array_append (bytes, (const guint8 *) location, length);

  grow (movie, bytes->len);
  if (!user_data.header)
    return movie.body + movie.size;
  grow (user_data, bytes->len);
  return user_data.body;
}

/* Inserting bytes is safe only because the muxer writes the index after the frames. */
gboolean
mp4_stamp (int fd, GDateTime *created, const char *location)
{
  /* Changes to this mapping do not reach the file. */
  g_autoptr (GMappedFile) file = g_mapped_file_new_from_fd (fd, TRUE, NULL);
  if (!file)
    return FALSE;

  const guint8 *start = (const guint8 *) g_mapped_file_get_contents (file);
  const guint8 *end = start + g_mapped_file_get_length (file), *gap = end;
  g_autoptr (GByteArray) inserted = g_byte_array_new (), tail = g_byte_array_new ();
  Box movie = find_movie (file);

  if (!movie.header) {
    errno = EIO;
    return FALSE;
  }
  if (created)
    set_times (movie, created);
  if (location)
    gap = make_location (movie, location, inserted);

  g_byte_array_append (tail, movie.header, gap - movie.header);
  g_byte_array_append (tail, inserted->data, inserted->len);
  g_byte_array_append (tail, gap, end - gap);
  /* A write that stops short sets no error. */
  errno = ENOSPC;
  return pwrite (fd, tail->data, tail->len, movie.header - start) == (gssize) tail->len;
}
