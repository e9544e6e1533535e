/* OpenCV's tracker with one pyramid a frame, which its Python binding cannot do. opencv_peer.py
 * calls it through ctypes. */
#include <opencv2/video/tracking.hpp>

namespace
{

const cv::Size window (21, 21);
const int max_level = 3;

std::vector<cv::Mat> earlier, later;

} // namespace

/* Follows @starts from the frame of the call before into @pixels and back. Writes the positions to
 * @ends, and to @kept whether a point came back within a pixel. */
extern "C" void
follow (uchar *pixels, int width, int height, int count, cv::Point2f *starts, cv::Point2f *ends,
        bool *kept)
{
  std::swap (earlier, later);
  cv::buildOpticalFlowPyramid (cv::Mat (height, width, CV_8U, pixels), later, window, max_level);
  if (earlier.empty () || earlier[0].size () != later[0].size ())
    return;

  cv::TermCriteria criteria (cv::TermCriteria::COUNT | cv::TermCriteria::EPS, 20, 0.01);
  cv::Mat from (count, 1, CV_32FC2, starts), to (count, 1, CV_32FC2, ends);
  std::vector<cv::Point2f> returns;
  std::vector<uchar> went, came_back;

  cv::calcOpticalFlowPyrLK (earlier, later, from, to, went, cv::noArray (), window, max_level,
                            criteria);
  cv::calcOpticalFlowPyrLK (later, earlier, to, returns, came_back, cv::noArray (), window,
                            max_level, criteria);
  for (int i = 0; i < count; i++)
    kept[i] = went[i] && came_back[i] && cv::norm (returns[i] - starts[i]) <= 1;
}
