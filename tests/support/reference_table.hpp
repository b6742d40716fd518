// The folder of sample gauge files that QUIVER_TEST_DATA names, and its table of known results, reference.tsv.
#pragma once

#include <gtest/gtest.h>

#include <cmath>
#include <cstdlib>
#include <fstream>
#include <set>
#include <sstream>
#include <stdexcept>
#include <string>
#include <vector>

#define QUIVER_SKIP_WITHOUT_TEST_DATA()                                                                                \
  if (!quiver::test::has_test_data()) GTEST_SKIP() << "QUIVER_TEST_DATA does not name a folder of sample gauge files"

namespace quiver::test {

inline bool has_test_data() {
  const char* folder = std::getenv("QUIVER_TEST_DATA");
  return folder != nullptr && *folder != '\0';
}

inline std::string test_data(const std::string& file) {
  if (!has_test_data()) throw std::runtime_error("QUIVER_TEST_DATA is not set");
  return std::getenv("QUIVER_TEST_DATA") + ("/" + file);
}

// One row. A column that does not apply holds "-".
struct Reference {
  std::string file;
  std::string quantity;
  std::string parameters; // "kappa=0.12,csw=1.5"
  std::string t;
  std::string value;
  std::string tolerance; // "abs=1e-12", "rel=1e-9", "exact" or "info"

  [[nodiscard]] double number() const { return std::stod(value); }

  // The greatest distance from number() that passes.
  [[nodiscard]] double allowed_error() const {
    if (tolerance.starts_with("abs=")) return std::stod(tolerance.substr(4));
    if (tolerance.starts_with("rel=")) return std::stod(tolerance.substr(4)) * std::abs(number());
    return 0;
  }

  [[nodiscard]] std::string parameter(const std::string& name) const {
    std::istringstream items(parameters);
    for (std::string item; std::getline(items, item, ',');)
      if (item.starts_with(name + "=")) return item.substr(name.size() + 1);
    throw std::runtime_error("no " + name + " in " + parameters);
  }
};

// The rows for a file and a quantity, in the table's order. An empty string matches all.
inline std::vector<Reference> references(const std::string& file = "", const std::string& quantity = "") {
  std::ifstream table(test_data("reference.tsv"));
  std::string line;
  if (!std::getline(table, line)) throw std::runtime_error("cannot read " + test_data("reference.tsv"));
  std::vector<Reference> rows;
  while (std::getline(table, line)) {
    std::istringstream cells(line);
    Reference row;
    for (std::string* cell : {&row.file, &row.quantity, &row.parameters, &row.t, &row.value, &row.tolerance})
      std::getline(cells, *cell, '\t');
    if ((file.empty() || row.file == file) && (quantity.empty() || row.quantity == quantity)) rows.push_back(row);
  }
  return rows;
}

// Throws unless there is exactly one such row.
inline Reference reference(const std::string& file, const std::string& quantity) {
  const std::vector<Reference> rows = references(file, quantity);
  if (rows.size() != 1) throw std::runtime_error("reference.tsv has no single " + quantity + " for " + file);
  return rows.front();
}

inline std::set<std::string> reference_files() {
  std::set<std::string> files;
  for (const Reference& row : references()) files.insert(row.file);
  return files;
}

} // namespace quiver::test
