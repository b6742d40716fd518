// Linked into every GoogleTest program. A pattern of --gtest_filter that selects no test fails the run, so that a
// renamed test cannot drop out unseen.
#include <fnmatch.h>
#include <gtest/gtest.h>

#include <cstdlib>
#include <sstream>

namespace {

bool selects_a_test(const testing::UnitTest& all, const std::string& pattern) {
  for (int i = 0; i < all.total_test_suite_count(); i++)
    for (int k = 0; k < all.GetTestSuite(i)->total_test_count(); k++) {
      const testing::TestInfo& test = *all.GetTestSuite(i)->GetTestInfo(k);
      const std::string name = std::string(test.test_suite_name()) + "." + test.name();
      if (test.should_run() && fnmatch(pattern.c_str(), name.c_str(), 0) == 0) return true;
    }
  return false;
}

struct FilterCheck : testing::EmptyTestEventListener {
  void OnTestProgramStart(const testing::UnitTest& all) override {
    const std::string filter = GTEST_FLAG_GET(filter);
    const std::string wanted = filter.substr(0, filter.find('-'));
    std::istringstream patterns(wanted.empty() ? "*" : wanted);
    for (std::string pattern; std::getline(patterns, pattern, ':');) {
      if (selects_a_test(all, pattern)) continue;
      std::fprintf(stderr, "the pattern '%s' of the filter '%s' selects no test\n", pattern.c_str(), filter.c_str());
      std::exit(EXIT_FAILURE);
    }
  }
};

[[maybe_unused]] const bool installed = (testing::UnitTest::GetInstance()->listeners().Append(new FilterCheck), true);

} // namespace
