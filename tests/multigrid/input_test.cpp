// Settings and vectors in files, and what is refused.
#include "fields/lattice.hpp"
#include "multigrid/fixture.hpp"
#include "support/ranks.hpp"

namespace quiver::test {
namespace {

const std::string head = R"({"format": "quiver-multigrid-settings", "version": 1)";

std::string with_stage(const std::string& members) { return head + R"(, "stages": [{)" + members + "}]}"; }

TEST(SettingsText, RoundTrip) {
  mg::Settings settings{.levels = 3, .stages = {{}, {}}, .format = Format::f32};
  settings.stages[0] = {{4, 3, 2, 1}, 33, mg::Smoothing::mr, 2, 5, 0.85, false, 0.1 + 0.2, 7, 9, 3.5};
  settings.deflation = 40;
  EXPECT_EQ(mg::settings_from_text(to_text(settings)), settings);
  EXPECT_EQ(mg::settings_from_text(head + "}"), mg::Settings{});
}

TEST(SettingsText, OfVersion1) {
  const std::string written = head + R"(,"precision":"single","stages":[{"smoother":"mr","block":[4,4,2,2],"vectors":24,
    "pre_steps":1,"post_steps":8,"omega":0.85,"krylov":true,"tolerance":0.25,"max_iterations":8,"basis":16}]})";
  const mg::StageSettings stage{{4, 4, 2, 2}, 24, mg::Smoothing::mr, 1, 8, 0.85, true, 0.25, 8, 16, mg::automatic};
  EXPECT_EQ(mg::settings_from_text(written), (mg::Settings{2, {stage}, Format::f32, mg::automatic}));
}

TEST(SettingsText, AsEditorsLeaveIt) {
  const mg::Settings settings =
      mg::settings_from_text("\xEF\xBB\xBF" + with_stage("\r\n\t\"vectors\": 7, // few\r\n\"omega\": 1\r\n") + "\r\n");
  EXPECT_EQ(settings, (mg::Settings{.levels = 2, .stages = {{.vectors = 7}}}));
}

TEST(SettingsText, Faults) {
  const auto reading = [](const std::string& text) { return [text] { mg::settings_from_text(text); }; };
  EXPECT_THAT(reading(""), Refuses("line 1"));
  EXPECT_THAT(reading(head), Refuses("end of input"));
  EXPECT_THAT(reading(head + R"(, "stages": )" + std::string(30000, '[') + std::string(30000, ']') + "}"),
              Refuses("nested", "16"));
  EXPECT_THAT(reading("[1]"), Refuses("quiver-multigrid-settings"));
  EXPECT_THAT(reading(R"({"format": "quiver-multigrid-settings", "version": 3})"),
              Refuses("version is 3", "version 1 or 2"));
  EXPECT_THAT(reading(head + R"(, "deflation": 8})"), Refuses("'deflation'"));
  EXPECT_THAT(reading(with_stage(R"("mu_factor": 4)")), Refuses("'mu_factor'"));
  EXPECT_THAT(reading(R"({"format": "quiver-multigrid-settings", "version": 2, "deflation": 2.5})"),
              Refuses("deflation", "2.5"));
  EXPECT_THAT(reading(head + R"(, "levels": 3})"), Refuses("'levels'", "stages"));
  EXPECT_THAT(reading(head + R"(, "precision": "double"})"), Refuses("double", "half", "single"));
  EXPECT_THAT(reading(head + R"(, "stages": [4]})"), Refuses("number", "block"));
  EXPECT_THAT(reading(head + R"(, "stages": {"a": {}}})"), Refuses("stages", "array"));
  EXPECT_THAT(reading(with_stage(R"("nvec": 4)")), Refuses("'nvec'", "vectors"));
  EXPECT_THAT(reading(with_stage(R"("smoother": "sor")")), Refuses("sor", "ca-gcr", "mr"));
  for (const char* value : {"\"24\"", "2.5", "true", "null", "4294967297", "18446744073709551615", "1e+100"})
    EXPECT_THAT(reading(with_stage(std::string(R"("vectors": )") + value)), Refuses("vectors", value));
  for (const char* value : {"4", "[4,4,4]", "[4,4,4,4,4]", "[4,-1e+100,4,4]", "[4,4,4,18446744073709551615]"})
    EXPECT_THAT(reading(with_stage(std::string(R"("block": )") + value)), Refuses("block", value));
}

class MultigridFiles : public WithMultigrid {
protected:
  MultigridFiles() {
    load_light(QUDA_WILSON_DSLASH);
    set_shape({{twos, 5}, {{1, 1, 2, 2}, 6}});
  }

  void name(char (&member)[256], const std::string& file) { member[folder.path(file).copy(member, 255)] = '\0'; }

  SharedFolder folder;
};

TEST_F(MultigridFiles, SavedSettingsRepeatARun) {
  param.cuda_prec_precondition = QUDA_SINGLE_PRECISION;
  {
    const Variable save("QUIVER_MG_SAVE_SETTINGS", folder.path("settings"));
    set_up();
  }
  const mg::Settings chosen = multigrid().settings();
  const Spinor x = invert(source());

  const Variable load("QUIVER_MG_SETTINGS", folder.path("settings"));
  settings = newQudaMultigridParam();
  settings.invert_param = &fine;
  set_up();
  EXPECT_EQ(multigrid().settings(), chosen);
  EXPECT_TRUE(same_bits(invert(source()).values, x.values));

  settings.n_vec[1] = 3;
  set_up();
  EXPECT_EQ(multigrid().settings().stages[1].vectors, 3);
}

TEST_F(MultigridFiles, BadSettingsFiles) {
  for (const std::string& path : {folder.path("missing"), folder.put("words", "n_vec = 24"), folder.path(""),
                                  folder.put("long", std::string(1 << 17, ' '))}) {
    const Variable load("QUIVER_MG_SETTINGS", path);
    EXPECT_TRUE(refused([&] { set_up(); }, {path.c_str()}));
  }
  const Variable save("QUIVER_MG_SAVE_SETTINGS", folder.path("no/folder"));
  EXPECT_TRUE(refused([&] { set_up(); }, {"no/folder"}));
}

TEST_F(MultigridFiles, VectorsComeBack) {
  name(settings.vec_outfile[0], "stored");
  settings.vec_store[0] = QUDA_BOOLEAN_TRUE;
  set_up();
  const int first = iterations();
  const double set_up_work = fine.gflops;
  name(settings.vec_outfile[0], "dumped");
  dumpMultigridQuda(param.preconditioner, &settings);
  EXPECT_TRUE(contents_of(folder.path("dumped")) == contents_of(folder.path("stored")));

  settings.vec_store[0] = QUDA_BOOLEAN_FALSE;
  settings.vec_load[0] = settings.run_verify = QUDA_BOOLEAN_TRUE;
  name(settings.vec_infile[0], "stored");
  set_up();
  EXPECT_LT(fine.gflops, set_up_work / 2);
  EXPECT_NEAR(iterations(), first, 1);

  for (const int levels : {2, 4}) {
    settings.n_level = levels;
    set_up();
    EXPECT_TRUE(solves());
  }
}

TEST_F(MultigridFiles, BadVectorFiles) {
  name(settings.vec_outfile[0], "good");
  set_up();
  dumpMultigridQuda(param.preconditioner, &settings);
  const std::string good = contents_of(folder.path("good"));
  settings.vec_load[0] = QUDA_BOOLEAN_TRUE;
  EXPECT_TRUE(refused([&] { set_up(); }, {"vec_infile"}));

  const auto loading = [&](const std::string& bytes) {
    folder.put("bad", bytes);
    name(settings.vec_infile[0], "bad");
    return [&] { set_up(); };
  };
  const auto changed = [&](std::size_t place, int bits) {
    std::string bytes = good;
    bytes[place] = static_cast<char>(bytes[place] ^ bits);
    return bytes;
  };
  EXPECT_TRUE(refused(loading(""), {"/bad'", "not a file of vectors"}));
  EXPECT_TRUE(refused(loading(good.substr(0, 20)), {"/bad'", "damaged"}));
  EXPECT_TRUE(refused(loading(good.substr(0, good.size() - 1)), {"/bad'", "bytes"}));
  EXPECT_TRUE(refused(loading(good + "\n"), {"/bad'", "bytes"}));
  EXPECT_TRUE(refused(loading(changed(good.find('1'), 2)), {"/bad'", "version 3"}));
  for (const std::size_t place : {std::size_t{2000}, good.size() - 20})
    EXPECT_TRUE(refused(loading(changed(place, 1)), {"/bad'", "checksum"}));

  settings.n_vec[1] = 7;
  EXPECT_TRUE(refused(loading(good), {"/bad'", "level 1", "6 vectors", "7 vectors"}));
  load_light(QUDA_WILSON_DSLASH, {4, 4, 4, 8});
  EXPECT_TRUE(refused(loading(good), {"/bad'", "level 0", "lattice"}));
}

class MultigridRefusals : public WithMultigrid {
protected:
  MultigridRefusals() {
    load_light(QUDA_WILSON_DSLASH);
    set_shape({{twos, 4}});
  }

  // The change holds for one attempt.
  testing::AssertionResult set_up_refused(const std::function<void()>& change,
                                          std::initializer_list<const char*> words) {
    const QudaMultigridParam before = settings;
    change();
    const testing::AssertionResult result = refused([&] { set_up(); }, words);
    settings = before;
    return result;
  }
};

TEST_F(MultigridRefusals, Shapes) {
  load_light(QUDA_WILSON_DSLASH, {8, 8, 8, 8});
  EXPECT_TRUE(set_up_refused(
      [&] {
        set_shape({{{3, 3, 3, 3}, 8}});
      },
      {"level 0", "size 3", "x extent 8", "1, 2, 4, 8"}));
  EXPECT_TRUE(set_up_refused([&] { set_shape({{small, 8}, {{2, 2, 2, 4}, 8}}); }, {"level 1", "size 4", "t extent 2"}));
  EXPECT_TRUE(set_up_refused([&] { set_shape({{{4, 0, 4, 4}, 8}}); }, {"level 0", "size 0", "y extent"}));
  EXPECT_TRUE(set_up_refused([&] { set_shape({{{1, 1, 1, 1}, 24}}); }, {"level 0", "room for 6", "not 24"}));
  EXPECT_TRUE(set_up_refused([&] { set_shape({{small, 4}, {{1, 1, 1, 2}, 9}}); }, {"level 1", "room for 8"}));
  EXPECT_TRUE(set_up_refused([&] { settings.n_vec[0] = 65; }, {"65 vectors", "1 to 64"}));
  EXPECT_TRUE(set_up_refused([&] { settings.n_vec[0] = 0; }, {"0 vectors"}));
  EXPECT_TRUE(set_up_refused([&] { settings.n_vec[0] = -1; }, {"n_vec[0] is -1"}));
  EXPECT_TRUE(set_up_refused([&] { settings.n_level = 1; }, {"n_level is 1", "2 to 4"}));
  EXPECT_TRUE(set_up_refused([&] { settings.n_level = 5; }, {"n_level is 5"}));
  EXPECT_TRUE(set_up_refused([&] { settings.spin_block_size[0] = 4; }, {"spin_block_size[0] is 4"}));
}

TEST_F(MultigridRefusals, Cycles) {
  EXPECT_TRUE(set_up_refused([&] { settings.nu_post[0] = 0; }, {"level 0", "no smoothing"}));
  EXPECT_TRUE(set_up_refused([&] { settings.nu_pre[0] = 1000; }, {"1000 smoothing steps"}));
  EXPECT_TRUE(set_up_refused([&] { settings.coarse_solver_tol[1] = 1; }, {"level 1", "tolerance"}));
  EXPECT_TRUE(set_up_refused([&] { settings.coarse_solver_maxiter[1] = 0; }, {"level 1", "0 iterations"}));
  settings.smoother[0] = QUDA_MR_INVERTER;
  EXPECT_TRUE(set_up_refused([&] { settings.omega[0] = 2; }, {"omega is 2"}));
}

TEST_F(MultigridRefusals, TooLittleMemory) {
  const Lattice huge(library_context(), ranks().global_lattice({128, 128, 128, 128}).extents());
  const mg::Settings asked{.levels = 2, .stages = {{.block = twos, .vectors = 64}}};
  EXPECT_THAT([&] { completed(asked, huge); }, Refuses("GB of device memory", "larger blocks"));
}

TEST_F(MultigridRefusals, Calls) {
  EXPECT_TRUE(refused([] { newMultigridQuda(nullptr); }, {"newMultigridQuda", "null"}));
  EXPECT_TRUE(set_up_refused([&] { settings.invert_param = nullptr; }, {"invert_param"}));
  EXPECT_TRUE(refused([&] { invert(source()); }, {"preconditioner"}));
  EXPECT_TRUE(refused([&] { updateMultigridQuda(&fine, &settings); }, {"updateMultigridQuda", "handle"}));
  EXPECT_TRUE(refused([&] { dumpMultigridQuda(&fine, &settings); }, {"dumpMultigridQuda", "handle"}));

  set_up();
  EXPECT_TRUE(refused([&] { dumpMultigridQuda(param.preconditioner, &settings); }, {"vec_outfile"}));
  const QudaInvertParam good = param;
  param.inv_type = QUDA_BICGSTAB_INVERTER;
  EXPECT_TRUE(refused([&] { invert(source()); }, {"inv_type", "QUDA_GCR_INVERTER"}));
  param = good;
  param.solve_type = QUDA_NORMOP_PC_SOLVE;
  EXPECT_TRUE(refused([&] { invert(source()); }, {"QUDA_NORMOP_PC_SOLVE", "DIRECT"}));
  param = good;
  EXPECT_TRUE(solves());

  load_light(QUDA_WILSON_DSLASH, {4, 4, 4, 8});
  EXPECT_TRUE(refused([&] { invert(source()); }, {"hierarchy", "lattice"}));
  EXPECT_TRUE(refused([&] { update(); }, {"hierarchy", "lattice"}));
  freeGaugeQuda();
  EXPECT_TRUE(refused([&] { update(); }, {"loadGaugeQuda"}));
  destroyMultigridQuda(param.preconditioner);
  EXPECT_TRUE(refused([&] { destroyMultigridQuda(param.preconditioner); }, {"handle"}));
}

TEST_F(MultigridRefusals, StaggeredQuarks) {
  load(QUDA_STAGGERED_DSLASH, small);
  EXPECT_TRUE(refused([&] { set_up(); }, {"Wilson and clover", "QUDA_STAGGERED_DSLASH"}));
}

} // namespace
} // namespace quiver::test
