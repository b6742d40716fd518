// dslashQuda, MatQuda and MatDagMatQuda, against the host and against identities.
#include "api/actions.hpp"

namespace quiver::test {
namespace {

using Halos = Api;

class EveryAction : public Api, public testing::WithParamInterface<ActionCase> {
protected:
  EveryAction() {
    GetParam().adjust(param);
    param.dslash_type = GetParam().type;
    if (param.dslash_type == QUDA_ASQTAD_DSLASH)
      load(param.dslash_type, LocalExtents{6, 4, 4, 8});
    else
      load(param.dslash_type, reference::slices_of(param) == 1 ? uneven : LocalExtents{6, 2, 2, 4});
  }

  // M, then each even-odd form.
  void for_each_form(const std::function<void()>& check) {
    param.solution_type = QUDA_MAT_SOLUTION;
    check();
    param.solution_type = QUDA_MATPC_SOLUTION;
    for (const QudaMatPCType form : even_odd_forms) {
      SCOPED_TRACE(testing::Message() << "even-odd form " << form);
      param.matpc_type = form;
      check();
    }
  }
};

INSTANTIATE_TEST_SUITE_P(Operators, EveryAction, testing::ValuesIn(action_cases), name_of_action);

TEST_P(EveryAction, MatchesTheHostInEveryFormAndNormalisation) {
  for (const QudaMassNormalization normalisation : normalisations)
    for (const QudaDagType dagger : daggers) {
      SCOPED_TRACE(testing::Message() << "normalisation " << normalisation << ", dagger " << dagger);
      param.mass_normalization = normalisation;
      param.dagger = dagger;
      for (const Sites sites : {Sites::even, Sites::odd})
        EXPECT_TRUE(close(dslash(source(sites)), host().dslash(source(sites))));
      for_each_form([&] {
        const Spinor in = source();
        EXPECT_TRUE(close(mat(in), host().mat(in)));
        if (in.sites != Sites::all && reference::is_staggered(param)) return;
        EXPECT_TRUE(close(mat_dag_mat(in), host().mat_dag_mat(in)));
      });
    }
}

TEST_P(EveryAction, MatchesTheHostInEveryPrecisionAndBasis) {
  for (int k = 0; k < 4; k++) {
    set_precision(precisions.at(k % 3));
    param.gamma_basis = reference::gamma_bases.at(3 - k);
    param.dagger = daggers.at(k % 2);
    for_each_form([&] { EXPECT_TRUE(close(mat(source()), host().mat(source()), rounding(param.cuda_prec))) << k; });
  }
}

TEST_P(EveryAction, DaggerGivesTheAdjoint) {
  for_each_form([&] {
    const Spinor psi = source();
    const Spinor phi = source(psi.sites, 1);
    param.dagger = QUDA_DAG_NO;
    const reference::Complex forward = dot(phi, mat(psi));
    param.dagger = QUDA_DAG_YES;
    EXPECT_LE(std::abs(dot(mat(phi), psi) - forward), 1e-14 * norm2(psi));
  });
}

// The clover term is the library's own, so that it rotates with the links.
TEST_P(EveryAction, IsGaugeCovariant) {
  const auto load_fields = [&] {
    reload();
    param.clover_coeff = 0.15;
    if (background->clover) createCloverQuda(&param);
  };
  const reference::Rotation g = random_rotation(background->links.lattice, 9);
  const auto rotated = [&](const Spinor& psi) {
    return param.dslash_type == QUDA_DOMAIN_WALL_DSLASH ? exchange_odd_slices(rotate(g, exchange_odd_slices(psi)))
                                                        : rotate(g, psi);
  };
  load_fields();
  const Spinor rotated_last = rotated(mat(source()));
  background->links = rotate(g, background->links);
  if (background->long_links) background->long_links = rotate(g, *background->long_links, 3);
  load_fields();
  EXPECT_TRUE(close(mat(rotated(source())), rotated_last));
}

TEST_P(EveryAction, ABatchOfHopsGivesTheBitsOfSingleOnes) {
  for (const QudaPrecision precision : precisions)
    for (const int count : {1, 2, 5, 13}) {
      set_precision(precision);
      std::vector<Spinor> fields;
      std::vector<void*> pointers(2 * count);
      for (int k = 0; k < 2 * count; k++)
        pointers[k] = fields.emplace_back(ranks().local(source(k < count ? Sites::odd : Sites::even, k))).data();
      param.num_src = count;
      dslashMultiSrcQuda(pointers.data(), pointers.data() + count, &param, QUDA_ODD_PARITY);
      for (int k = 0; k < count; k++)
        EXPECT_TRUE(same_bits(fields[k].values, ranks().local(dslash(source(Sites::even, count + k))).values))
            << precision << " bytes, vector " << k << " of " << count;
    }
}

TEST_P(EveryAction, EveryForcedReadPathGivesTheSameBits) {
  if (!library_device().info().is_gpu)
    GTEST_SKIP() << "the host has one way to read memory, and one version of each hop";
  const bool staggered = reference::is_staggered(param);
  const std::array by_precision{QUDA_RECONSTRUCT_NO, staggered ? QUDA_RECONSTRUCT_13 : QUDA_RECONSTRUCT_12,
                                staggered ? QUDA_RECONSTRUCT_9 : QUDA_RECONSTRUCT_8};
  param.solution_type = QUDA_MATPC_SOLUTION;
  const Spinor in = source();
  const auto results_with = [&](const std::string& use) {
    const Variable forced("QUIVER_USE", use);
    restart();
    std::vector<reference::Complex> results;
    for (int k = 0; k < 3; k++) {
      set_precision(precisions.at(k));
      set_compression(by_precision.at(k));
      reload();
      std::ranges::copy(mat(in).values, std::back_inserter(results));
    }
    return results;
  };
  const auto tuned = results_with("");
  EXPECT_EQ(warnings(), 0) << output();
  const Variable untuned("QUDA_ENABLE_TUNING", "0");
  // Any two of the three fields meet in every pair of paths.
  const std::array<std::string, 4> paths{"direct", "readonly", "texture", "stream"};
  for (int k = 0; k < 16; k++) {
    const std::string use =
        "spinor=" + paths.at(k % 4) + ",links=" + paths.at(k / 4) + ",x=" + paths.at((k + k / 4) % 4);
    EXPECT_TRUE(same_bits(results_with(use), tuned)) << use;
  }
}

TEST_F(Halos, LongLinksWorkWithEveryChoiceOfSplitDirections) {
  set_compression(QUDA_RECONSTRUCT_13);
  load(QUDA_ASQTAD_DSLASH, {6, 6, 6, 6});
  const Spinor expected = host().mat(source());
  for (int partition = 0; partition < 16; partition++) {
    const Variable split("QUIVER_PARTITION", std::to_string(partition));
    restart();
    reload();
    EXPECT_TRUE(close(mat(source()), expected)) << "partition " << partition;
  }
}

TEST_F(Halos, LongLinksTakeAnExtentOfTwoUnlessItIsSplit) {
  for (int mu = 0; mu < 4; mu++)
    for (const int partition : {0, 1 << mu}) {
      SCOPED_TRACE(testing::Message() << "direction " << mu << ", partition " << partition);
      const Variable split("QUIVER_PARTITION", std::to_string(partition));
      restart();
      LocalExtents local = small;
      local.at(mu) = 2;
      if (partition != 0 || rank_grid().at(mu) > 1) {
        EXPECT_TRUE(refused([&] { load(QUDA_ASQTAD_DSLASH, local); }, {"extent is 2", "3 sites"}));
        continue;
      }
      load(QUDA_ASQTAD_DSLASH, local);
      EXPECT_TRUE(close(mat(source()), host().mat(source())));
    }
}

// A processor takes several sites at once, but singly where one of them needs a halo, as here in every row.
TEST_F(Halos, LeaveTheBitsOfOtherSitesAlone) {
  if (!on_one_rank()) GTEST_SKIP() << "it compares with a lattice that is not split";
  const Variable untuned("QUDA_ENABLE_TUNING", "0");
  const auto inner_results = [&](const char* partition) {
    const Variable split("QUIVER_PARTITION", partition);
    restart();
    std::vector<reference::Complex> results;
    for (const auto& [action, numbers] : {std::pair{QUDA_CLOVER_WILSON_DSLASH, QUDA_RECONSTRUCT_8},
                                          {QUDA_WILSON_DSLASH, QUDA_RECONSTRUCT_12},
                                          {QUDA_ASQTAD_DSLASH, QUDA_RECONSTRUCT_9}})
      for (const QudaPrecision precision : precisions) {
        set_precision(precision);
        set_compression(numbers);
        load(action, {8, 8, 2, 2});
        const Spinor out = mat(source());
        for (const int x : {3, 4})
          std::copy_n(out.at(out.lattice.site({x, 3, 1, 1})), out.per_site(), std::back_inserter(results));
      }
    return results;
  };
  EXPECT_TRUE(same_bits(inner_results("3"), inner_results("0")));
}

TEST_F(Halos, EveryTransportGivesTheSameBits) {
  const Variable split("QUIVER_PARTITION", "15");
  const Variable unforced("QUIVER_USE", ""); // the suite may be run with a forced transport
  const auto solution_with = [&](const char* name, const char* value) {
    const Variable choice(name, value);
    restart();
    param.cuda_prec_sloppy = QUDA_HALF_PRECISION;
    load(QUDA_CLOVER_WILSON_DSLASH);
    return invert(source());
  };
  const Spinor staged = solution_with("QUIVER_USE", "halo=staging");
  EXPECT_TRUE(solved(staged, source()));
  EXPECT_TRUE(same_bits(solution_with("QUDA_ENABLE_P2P", "0").values, staged.values));
  for (const char* transport : {"halo=ipc", "halo=peer"})
    EXPECT_TRUE(same_bits(solution_with("QUIVER_USE", transport).values, staged.values)) << transport;
}

} // namespace
} // namespace quiver::test
