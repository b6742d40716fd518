#include "interface/param_log.hpp"

namespace quiver {

Log& api_log() {
  static Log log;
  return log;
}

} // namespace quiver
