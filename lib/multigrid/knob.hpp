#pragma once
#include <cstdlib>
namespace quiver::mg {
inline double knob(const char* n, double d) { return std::getenv(n) ? std::atof(std::getenv(n)) : d; }
} // namespace quiver::mg
