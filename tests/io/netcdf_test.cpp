#include <algorithm>
#include <array>
#include <filesystem>
#include <string>
#include <type_traits>

#include <gtest/gtest.h>

#include <sundog/grid.hpp>
#include <sundog/io.hpp>

#include "io/numbered_fields.hpp"
#include "support/errors.hpp"

namespace sundog::test {
namespace {

/// Memory that the host can't reach.
using Device = std::conditional_t<std::same_as<DefaultMemorySpace, HostSpace>, MockDeviceSpace,
                                  DefaultMemorySpace>;

struct Parcel {
  std::int32_t kind;
  float mass;
  bool operator==(const Parcel&) const = default;
};

Parcel parcel(int i, int j, int k) { return {number(i, j, k), 0.5F * static_cast<float>(k)}; }
std::array<std::int16_t, 2> pair(int /*i*/, int j, int k) {
  return {static_cast<std::int16_t>(j), static_cast<std::int16_t>(-k)};
}
std::uint8_t is_odd(int i, int j, int k) { return (i + j + k) % 2; }

/// What the sample of format 1 holds.
template <class Space>
struct State {
  explicit State(const Grid<3>& grid)
      : u("u", grid),
        v("v", grid, {.halo = 1, .staggered = {false, true, false}}),
        parcels("parcels", grid),
        pairs("pairs", grid),
        odd("odd", grid) {}

  std::vector<Variable> all() const { return {u, v, parcels, pairs, odd}; }
  void set() const {
    fill(u, number);
    fill(v, number);
    fill(parcels, parcel);
    fill(pairs, pair);
    fill(odd, is_odd);
  }
  bool is_set() const {
    const Field<float, 3, Space> faces("faces", v.grid(), {.staggered = {false, true, false}});
    fill(faces, number);
    const std::array checks{holds(u, number), checksum(v) == checksum(faces),
                            holds(parcels, parcel), holds(pairs, pair), holds(odd, is_odd)};
    return std::ranges::min(checks);
  }

  Field<double, 3, Space> u;
  Field<float, 3, Space> v;
  Field<Parcel, 3, Space> parcels;
  Field<std::array<std::int16_t, 2>, 3, Space> pairs;
  Field<std::uint8_t, 3, Space> odd;
};

Attributes some_attributes() {
  return {{"step", std::size_t{7}}, {"t", 0.1}, {"by", "Sundog"}, {"box", std::vector{1.0, 2.5}}};
}

TEST(Netcdf, AStateComesBackOnAnotherSplitAndItsBytesDependOnNone) {
  in_folder(4, [](Pe& pe, const std::string& folder) {
    const State<Device> saved(Grid<3>(pe, {2, 3, 4}, {.pes = {4, 1, 1}}));
    saved.set();
    for (const int compression : {0, 4}) {
      const SaveOptions options{.attributes = some_attributes(), .compression = compression};
      save(folder + "a.nc", saved.all(), options);
      const State<HostSpace> loaded(Grid<3>(pe, {2, 3, 4}, {.pes = {1, 2, 2}}));
      EXPECT_EQ(load(folder + "a.nc", loaded.all()), some_attributes());
      EXPECT_TRUE(loaded.is_set());
      save(folder + "b.nc", loaded.all(), options);
      EXPECT_EQ(contents(folder + "a.nc"), contents(folder + "b.nc"));
    }
    EXPECT_EQ(names_in(folder), (Names{"a.nc", "b.nc"}));
  });
}

TEST(Netcdf, TheSampleOfFormat1Loads) {
  on_pes(3, [](Pe& pe) {
    const State<HostSpace> state(Grid<3>(pe, {2, 3, 4}));
    EXPECT_EQ(load(SUNDOG_NETCDF_SAMPLE, state.all()), some_attributes());
    EXPECT_TRUE(state.is_set());
    EXPECT_EQ(load(SUNDOG_NETCDF_SAMPLE, state.all().front(), {}), some_attributes());
    static_assert(std::is_void_v<decltype(load("", state.all().front()))>, "as released");
  });
}

TEST(Netcdf, TheFirstPeMayOwnNothing) {
  in_folder(can_run(5) ? 5 : 4, [](Pe& pe, const std::string& folder) {
    const int cell = pe.rank() - 1;
    const Box<1> own = cell >= 0 && cell < 3 ? Box<1>{{cell}, {cell + 1}} : Box<1>{};
    const Field<int, 1> u("u", Grid<1>::from_blocks(pe, own));
    fill(u, number);
    for (const int compression : {0, 1}) {
      save(folder + "a.nc", u, {.compression = compression});
      const auto whole = load_view<double*, HostSpace>(folder + "a.nc");
      EXPECT_EQ(std::vector(whole.data(), whole.data() + whole.size()), (std::vector{0., 1., 2.}));
    }
  });
}

TEST(Netcdf, AViewTakesOneRecordInItsOwnLayout) {
  const auto plane =
      load_view<float**, LayoutLeft, HostSpace>(SUNDOG_NETCDF_SAMPLE, {.name = "u", .record = 1});
  EXPECT_EQ(plane.extent(0), 3);
  EXPECT_EQ(plane(2, 3), 123);
  EXPECT_TRUE(fails_with([] { load_view<float*, HostSpace>(SUNDOG_NETCDF_SAMPLE, {.name = "u"}); },
                         {"has shape (2, 3, 4), and the View's rank is 1"}));
}

TEST(Netcdf, MistakesChangeNeitherFileNorField) {
  in_folder(2, [](Pe& pe, const std::string& folder) {
    const std::string path = folder + "a.nc";
    const Grid<2> grid(pe, {3, 4});
    const Field<int, 2> u("u", grid), v("v", grid), wide("wide", Grid<2>(pe, {3, 5}));
    save(path, {u, v});
    const std::string before = contents(path);
    fill(u, number);
    EXPECT_TRUE(fails_with([&] { load(path, {u, wide}); }, {"no variable 'wide'", "has 'u', 'v'"}));
    EXPECT_TRUE(
        fails_with([&] { load(path, {u, Variable(wide).named("v")}); }, {"needs shape (3, 5)"}));
    EXPECT_TRUE(fails_with([&] { load(path, u, {.record = 3}); }, {"no record 3"}));
    EXPECT_TRUE(fails_with([&] { save(path, {u, wide}); }, {"differ in extents"}));
    EXPECT_TRUE(fails_with([&] { save(path, {u, u}); }, {"is empty or taken"}));
    EXPECT_TRUE(fails_with([&] { save(path, Variable(u).named("x")); }, {"'x' is taken"}));
    EXPECT_TRUE(
        fails_with([&] { save(path, Variable(u).named("a/b")); }, {"doesn't allow the name"}));
    EXPECT_TRUE(
        fails_with([&] { save(path, u, {.geometry = {.spacing = {1, 2, 3}}}); }, {"has 2 axes"}));
    EXPECT_TRUE(fails_with([&] { save(path, u, {.compression = 10}); }, {"from 1 to 9"}));
    EXPECT_TRUE(fails_with([&] { save(folder + "a.npy", {u, v}); }, {"holds one variable"}));
    EXPECT_TRUE(holds(u, number));
    EXPECT_EQ(contents(path), before);
    EXPECT_EQ(names_in(folder), Names{"a.nc"});
  });
}

TEST(Attribute, ConvertsOnlyWhatFits) {
  EXPECT_EQ(Attribute(3U).as<double>(), 3);
  EXPECT_EQ(Attribute("K").as<std::string>(), "K");
  EXPECT_TRUE(fails_with([] { Attribute(300).as<std::uint8_t>(); }, {"300"}));
  EXPECT_TRUE(fails_with([] { Attribute(-1).as<std::size_t>(); }, {"-1"}));
  EXPECT_TRUE(fails_with([] { Attribute(0.5).as<int>(); }, {"0.5"}));
}

TEST(Series, AnEntryHasTheCellsOfItsTimeAndDropsTheLaterOnes) {
  for (const bool background : {false, true}) {
    in_folder(3, [&](Pe& pe, const std::string& folder) {
      const Field<int, 2, Device> u("u", Grid<2>(pe, {4, 5}));
      const auto run = [&](int first, int last) {
        Series series(folder + "run.nc", {.background = background});
        for (int time = first; time <= last; time += 10) {
          fill(u, [&](int, int j, int k) { return number(time, j, k); });
          series.append(time, {u});
        }
        fill(u, number);
      };
      run(0, 30);
      run(10, 10);
      run(15, 15);
      EXPECT_EQ(names_in(folder + "run"),
                (Names{"run_000000.nc", "run_000001.nc", "run_000002.nc"}));
      const std::string last = folder + "run/run_000002.nc";
      EXPECT_EQ((load_view<double*, HostSpace>(last, {.name = "time"})(0)), 15);
      load(last, u);
      EXPECT_TRUE(holds(u, [](int, int j, int k) { return number(15, j, k); }));
    });
  }
}

TEST(Series, ASaveWaitsForTheBackgroundWhoseErrorComesAtTheNextCall) {
  in_folder(2, [](Pe& pe, const std::string& folder) {
    const Field<float, 1> u("u", Grid<1>(pe, {5}));
    Series series(folder + "run.pvd", {.background = true});
    series.append(0.25, {u});
    save(folder + "u.npy", u);
    EXPECT_NE(contents(folder + "run.pvd").find(R"("0.25" file="run/run_000000.vti")"),
              std::string::npos);
    series.append(0.5, {u});
    if (pe.rank() == 0) std::filesystem::create_directories(folder + "run/run_000001.vti/taken");
    EXPECT_TRUE(
        fails_with([&] { series.close(); }, {"run_000001.vti", "can't put the file in place"}));
    EXPECT_EQ(contents(folder + "run.pvd").find("0.5\""), std::string::npos);
  });
}

TEST(Series, LeavesAStrangersFileAlone) {
  in_folder(1, [](Pe& pe, const std::string& folder) {
    std::filesystem::create_directory(folder + "run");
    std::ofstream(folder + "run/run_000000.vti") << "mine";
    const Field<float, 1> u("u", Grid<1>(pe, {5}));
    EXPECT_TRUE(fails_with([&] { Series(folder + "run.pvd").append(0, {u}); }, {"move it away"}));
    EXPECT_EQ(contents(folder + "run/run_000000.vti"), "mine");
    EXPECT_TRUE(fails_with([&] { Series(folder + "run.vti"); }, {".nc or .pvd"}));
  });
}

}  // namespace
}  // namespace sundog::test
