// A context without tuning, and fields as plain arrays.
#pragma once

#include "core/error.hpp"
#include "core/per_source.hpp"
#include "fields/field_transfer.hpp"
#include "runtime/context.hpp"

#include <gmock/gmock.h>

#include <random>

namespace quiver::test {

using Numbers = std::vector<std::complex<double>>;

inline Options untuned(int partition = 0) {
  Options options;
  options.tuning = false;
  options.partition = partition;
  return options;
}

class WithContext : public testing::Test {
protected:
  Context context{untuned()};
  Lattice ragged{context, {6, 2, 4, 6}}; // the last tile of each parity is half empty
};

inline std::size_t numbers_in(const Field& field) {
  return std::size_t{1} * field.shape().slices() * field.shape().cell * field.lattice().half_volume();
}

// Parts are uniform in (-1, 1).
inline Numbers random_numbers(std::size_t count, unsigned seed) {
  std::mt19937_64 engine(seed);
  std::uniform_real_distribution<double> uniform(-1, 1);
  Numbers numbers(count);
  for (auto& number : numbers) number = {uniform(engine), uniform(engine)};
  return numbers;
}

inline Numbers contents(const Field& field, int k = 0, const SpinorLayout& layout = {}) {
  Numbers numbers(numbers_in(field));
  download(numbers.data(), field, k, layout);
  return numbers;
}

// For GoogleMock's container matchers.
inline std::vector<double> listed(const PerSource<double>& values) { return {values.begin(), values.end()}; }

// NaN if any difference is.
inline double largest_difference(const Numbers& a, const Numbers& b) {
  require(a.size() == b.size(), "cannot compare {} numbers with {}", a.size(), b.size());
  double largest = 0;
  for (std::size_t i = 0; i < a.size() && !std::isnan(largest); i++)
    if (const double difference = std::abs(a[i] - b[i]); !(difference <= largest)) largest = difference;
  return largest;
}

// Passes if `work` throws an Error whose message has all the words.
template <class Work> testing::AssertionResult refuses(const Work& work, std::initializer_list<const char*> words) {
  try {
    work();
  } catch (const Error& error) {
    for (const char* word : words)
      if (std::string_view(error.what()).find(word) == std::string_view::npos)
        return testing::AssertionFailure() << "'" << word << "' is not in: " << error.what();
    return testing::AssertionSuccess();
  }
  return testing::AssertionFailure() << "nothing was thrown";
}

} // namespace quiver::test
