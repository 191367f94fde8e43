#pragma once

#include <atomic>
#include <cstring>
#include <functional>
#include <map>
#include <optional>
#include <string>
#include <vector>

#include <gtest/gtest.h>

#include "stencil/list_updates.hpp"
#include "support/routes.hpp"

// Runs a random list of stages on a random grid, beside the serial model and beside `apply`.
namespace sundog::test {

template <class A, class B, int Rank>
class ListTrial {
  template <class T, int Radius>
  using W = Window<T, Rank, Radius>;
  using Wide = Mix<Star<2, 1>, std::tuple<A>, W<A, 2>>;
  using Both = Mix<Full<0, 1>, std::tuple<A, B>, W<A, 0>, W<B, 0>, W<A, 1>>;
  using Upwind = Mix<Star<1, 0>, std::tuple<B>, W<A, 1>, W<B, 1>>;
  using Leap = Mix<Star<1>, std::tuple<A>, W<A, 0>, W<B, 1>>;

  using As = Field<A, Rank>;
  using Bs = Field<B, Rank>;
  template <class Update, class Out, class In>
  using StageOf = decltype(stage(std::declval<Out>(), std::declval<In>(), typename Update::shape{},
                                 std::declval<Update>()));
  /// On a GPU, the type of a list says which updates can be fused.
  using AnyList =
      decltype(stages(StageOf<Wide, As, As>(), StageOf<Both, Outputs<As, Bs>, Inputs<As, Bs, As>>(),
                      StageOf<Upwind, Bs, Inputs<As, Bs>>(), StageOf<Leap, As, Inputs<As, Bs>>()));

  /// Of each cell type there are so many variables, of which the last two are Temporaries.
  static constexpr int variables = 4;
  static constexpr bool is_temporary(int v) { return v >= 2; }

  /// A variable: its number among those of cell type A if Type is 0, else among those of B.
  template <int Type>
  struct Name {
    int number;
  };
  template <int Type>
  using Cell = std::conditional_t<Type == 0, A, B>;
  template <class T>
  using Models = std::vector<SerialField<T, Rank>>;

  /// What one PE has. `apply` needs a Field in place of each Temporary.
  struct Actual {
    std::tuple<std::vector<Field<A, Rank>>, std::vector<Field<B, Rank>>> fields;
    std::tuple<std::vector<Temporary<A, Rank>>, std::vector<Temporary<B, Rank>>> temporaries;
    std::array<std::vector<detail::Owner>, 2> handles;
    View<float> shared{"shared"};

    template <template <class...> class List, int... Type>
    List<Field<Cell<Type>, Rank>...> list(Name<Type>... names) const {
      return {{{handles[Type][names.number]...}}};
    }
  };

  /// One item of the list, in three forms. The last is empty if no call of `apply` does as much.
  struct Item {
    std::function<Stages<>(const Actual&)> stage;
    std::function<void(std::int64_t step)> model;
    std::function<void(Actual&, std::int64_t step)> apply;
  };

 public:
  explicit ListTrial(unsigned seed) : dice_(seed) {
    const int longest = Rank == 1 ? 6000 : Rank == 2 ? 60 : 16;
    for (int axis = 0; axis < Rank; ++axis) {
      grid_.cells[axis] = dice_.between(1, dice_.one_in(8) ? 4 : longest);
      grid_.periodic[axis] = dice_.one_in(3);
    }
    if (Rank > 1 && dice_.one_in(6)) {
      grid_.cells[Rank - 1] = dice_.between(130, Rank == 3 ? 200 : 1200);
      grid_.cells[0] = grid_.cells[0] / 2 + 1;
    }
    draw_variables<0>();
    draw_variables<1>();
    before_ = models_;
    const bool plain = dice_.one_in(3);
    for (int count = dice_.between(1, 7); count > 0; --count) {
      if (!plain && dice_.one_in(2)) draw_other();
      draw_update(!plain);
    }
  }

  void run() {
    const int pes = std::array{1, 1, 2, 3, 4, can_run(7) ? 7 : 4}[dice_.between(0, 5)];
    const PerAxis<int, Rank> pe_grid = draw_pe_grid<Rank>(dice_, pes);
    const int threads = dice_.between(1, 3);
    const int depth = dice_.between(0, 5);
    const bool wraps = dice_.one_in(5);
    const bool measures = dice_.one_in(3);
    Index<Rank> probe;
    for (int axis = 0; axis < Rank; ++axis)
      probe[axis] = dice_.between(0, static_cast<int>(grid_.cells[axis]) - 1);
    SCOPED_TRACE(testing::Message() << to_string(grid_.cells) << " on " << pes << " PEs, " << steps_
                                    << " steps, depth " << depth << ":" << text_);
    run_model(probe);
    on_pes(pes, [&](Pe& pe) {
      const detail::CurrentInstance instance{OpenMP(pes == 1 ? threads : 1)};
      const Grid<Rank> grid(pe, grid_.cells, {grid_.periodic, pe_grid});
      Actual actual = make_actual(grid, wraps, true);
      AnyList list;
      for (const Item& item : items_) list = stages(list, item.stage(actual));
      const View<A**, HostSpace> record("record", steps_, 1);
      IterateOptions options{depth, first_step_, measures ? 3 : 0};
      if (changed_[0][0]) options.probes = Probes(std::get<0>(actual.fields)[0], {probe}, record);
      const IterateResult result = iterate(list, steps_, options);
      compare(actual);
      EXPECT_EQ(result.steps, steps_);
      EXPECT_TRUE(!measures || result.norm == norm_) << result.norm << " is not " << norm_;
      EXPECT_TRUE(!changed_[0][0] || std::equal(probed_.begin(), probed_.end(), record.data()));

      if (!std::ranges::all_of(items_, [](const Item& item) { return bool(item.apply); })) return;
      actual = make_actual(grid, false, false);
      for (int step = 0; step < steps_; ++step) {
        for (const Item& item : items_) item.apply(actual, first_step_ + step);
      }
      compare(actual);
    });
    EXPECT_EQ(wrong_.load(), 0);
  }

 private:
  template <int Type>
  auto& model(Name<Type> name) {
    return std::get<Type>(models_)[name.number];
  }

  template <int Type>
  void draw_variables() {
    for (int v = 0; v < variables; ++v) {
      WallModel<Rank> walls = grid_;
      walls.draw_rules(dice_, Rule::constant, last_rule_for<Cell<Type>>());
      for (int axis = 0; axis < Rank; ++axis) walls.staggered[axis] = dice_.one_in(4);
      if (v > 0 && dice_.one_in(2)) walls = std::get<Type>(models_)[0].walls;  // so they can swap
      std::get<Type>(models_).emplace_back(walls, 2, dice_);
      halos_[Type][v] = dice_.between(2, 3);
      has_values_[Type][v] = !is_temporary(v);
    }
  }

  template <int Type>
  Name<Type> draw_name(bool with_values) {
    int v = dice_.between(0, variables - 1);
    while (with_values && !has_values_[Type][v]) v = dice_.between(0, variables - 1);
    text_ += detail::concat(Type == 0 ? " a" : " b", v);
    return {v};
  }

  void draw_update(bool may_have_region) {
    std::optional<Box<Rank>> region;
    const int kind = dice_.between(0, 3);
    if (may_have_region && kind % 2 == 1 && dice_.one_in(2)) {
      for (int axis = 0; axis < Rank; ++axis) {
        if (axis == 0) region.emplace();
        const auto cells = static_cast<int>(grid_.cells[axis]);
        region->low[axis] = dice_.between(-2, cells / 2);
        region->high[axis] = dice_.between(cells / 2, cells + 2);
      }
    }
    text_ += detail::concat("\n", std::array{"Wide", "Both", "Leap", "Upwind"}[kind],
                            region ? detail::concat(" in ", to_string(*region)) : "");
    const Name<0> a = kind == 3 ? Name<0>{} : draw_name<0>(region.has_value());
    const Name<1> b = kind % 2 == 0 ? Name<1>{} : draw_name<1>(region.has_value());
    text_ += " from";
    // An output is often an input too, as in a step in place.
    const auto source = [&]<int Type>(Name<Type> output) {
      if (!has_values_[Type][output.number] || dice_.one_in(2)) return draw_name<Type>(true);
      text_ += " itself";
      return output;
    };
    if (kind == 0) add_update<Wide>(std::nullopt, std::tuple{a}, std::tuple{source(a)});
    if (kind == 1)
      add_update<Both>(region, std::tuple{a, b}, std::tuple{source(a), source(b), source(a)});
    if (kind == 2) add_update<Leap>(std::nullopt, std::tuple{a}, std::tuple{source(a), source(b)});
    if (kind == 3) add_update<Upwind>(region, std::tuple{b}, std::tuple{source(a), source(b)});
  }

  void draw_other() {
    const int kind = dice_.between(0, 7);
    if (kind == 0) return add_reduction();
    if (kind < 3) return dice_.one_in(2) ? add_swap<0>() : add_swap<1>();
    dice_.one_in(2) ? add_wall<0>() : add_wall<1>();
  }

  /// Fills a variable's ghosts, with the walls that the list has set so far.
  template <int Type>
  std::function<void(std::int64_t)> ghost_filler(Name<Type> name) {
    return [this, name, salts = salts_[Type][name.number]](std::int64_t step) {
      auto& field = model(name);
      const WallModel<Rank> own = field.walls;
      for (const auto& [wall, salt] : salts) {
        Sides<Rule>& rules = field.walls.rules[wall.first];
        (wall.second == 0 ? rules.low : rules.high) = Rule::function;
      }
      field.fill_ghosts([&](int axis, int side, const Cell<Type>& image, const Index<Rank>& ghost) {
        return MovingWall<Cell<Type>, Rank>{salts.at({axis, side})}(image, ghost, step);
      });
      field.walls = own;
    };
  }

  template <class Window, class T>
  static SerialWindow<Window> window_at(SerialField<T, Rank>& field, const Index<Rank>& index,
                                        std::int64_t step) {
    return {&field[index], field.stored.extents(), field.nearest_point(index), step};
  }

  template <class Update, class Region, int... Out, int... In>
  void add_update(Region region, std::tuple<Name<Out>...> out, std::tuple<Name<In>...> in) {
    using Shape = typename Update::shape;
    const auto outputs_of = [out](const Actual& actual) {
      return std::apply([&](auto... n) { return actual.template list<Outputs>(n...); }, out);
    };
    const auto inputs_of = [in](const Actual& actual) {
      return std::apply([&](auto... n) { return actual.template list<Inputs>(n...); }, in);
    };
    Item& item = items_.emplace_back();
    item.stage = [=](const Actual& actual) {
      if constexpr (std::is_same_v<Region, std::nullopt_t>) {
        return stage(outputs_of(actual), inputs_of(actual), Shape{}, Update{actual.shared});
      } else {
        return stage(outputs_of(actual), inputs_of(actual), Shape{}, Update{actual.shared},
                     {.where = region});
      }
    };
    const auto fillers = std::apply([&](auto... n) { return std::array{ghost_filler(n)...}; }, in);
    item.model = [=, this, where = std::optional<Box<Rank>>(region)](std::int64_t step) {
      for (const auto& fill_ghosts : fillers) fill_ghosts(step);
      auto sources = std::apply([&](auto... n) { return std::tuple{model(n)...}; }, in);
      for_each_number<sizeof...(Out)>([&](auto o) {
        auto& target = model(std::get<o>(out));
        for_each_index(intersection(target.domain, where.value_or(target.domain)),
                       [&](const Index<Rank>& index) {
                         target[index] = part<o>(compute(Update{}, sources, index, step));
                       });
      });
    };
    std::apply([&](auto... n) { (note_write(n), ...); }, out);
    if (std::optional<Box<Rank>>(region)) return;
    item.apply = [=, this](Actual& actual, std::int64_t step) {
      const auto sources = inputs_of(actual);
      std::apply([&](auto... n) { (renew(actual, n), ...); }, out);
      sundog::apply(outputs_of(actual), sources, Shape{}, Update{actual.shared},
                    {.first_step = step});
    };
  }

  template <class Shape, class Out, class... Windows, class Sources>
  auto compute(const Mix<Shape, Out, Windows...>&, Sources& sources, const Index<Rank>& index,
               std::int64_t step) const {
    return std::apply(
        [&](auto&... field) {
          return Mix<Shape, Out, Windows...>::compute(shared_,
                                                      window_at<Windows>(field, index, step)...);
        },
        sources);
  }

  template <int O, class Result>
  static auto part(const Result& result) {
    if constexpr (std::is_same_v<Result, std::pair<A, B>>) {
      return std::get<O>(result);
    } else {
      return result;
    }
  }

  template <int Type>
  void note_write(Name<Type> name) {
    has_values_[Type][name.number] = changed_[Type][name.number] = true;
  }

  void add_reduction() {
    text_ += "\nreduction of";
    const Name<0> name = draw_name<0>(true);
    items_.push_back({[name](const Actual& actual) {
                        return reduction(actual.shared, Max{}, actual.template list<Inputs>(name),
                                         Star<1>{}, LocalMean<W<A, 1>>{});
                      },
                      [this, name, fill_ghosts = ghost_filler(name)](std::int64_t step) {
                        fill_ghosts(step);
                        shared_ = -std::numeric_limits<float>::infinity();
                        for_each_index(model(name).domain, [&](const Index<Rank>& index) {
                          const auto u = window_at<W<A, 1>>(model(name), index, step);
                          shared_ = std::max(shared_, mean_of<Star<1>>(u));
                        });
                      }});
  }

  template <int Type>
  void add_swap() {
    text_ += "\nswap, if alike,";
    const Name<Type> a = draw_name<Type>(true);
    const Name<Type> b = draw_name<Type>(true);
    for (int axis = 0; axis < Rank; ++axis) {
      const WallModel<Rank>&first = model(a).walls, &second = model(b).walls;
      if (a.number == b.number || first.staggered[axis] != second.staggered[axis] ||
          first.rules[axis] != second.rules[axis]) {
        return;
      }
    }
    items_.push_back({[=](const Actual& actual) {
                        return with_operand(actual, a, [&](const auto& first) {
                          return with_operand(actual, b, [&](const auto& second) {
                            return swap_values(first, second);
                          });
                        });
                      },
                      [=, this](std::int64_t) { std::swap(model(a).cells, model(b).cells); }});
    note_write(a);
    note_write(b);
  }

  template <int Type>
  void add_wall() {
    const int axis = dice_.between(0, Rank - 1);
    const int side = dice_.between(0, 1);
    const int salt = dice_.between(0, 9);
    text_ += detail::concat("\nwall ", axis, side == 0 ? " low of" : " high of");
    const Name<Type> name = draw_name<Type>(false);
    salts_[Type][name.number][{axis, side}] = salt;
    items_.push_back({[=](const Actual& actual) {
                        return with_operand(actual, name, [&](const auto& field) {
                          return wall(field, axis, side == 0 ? Side::low : Side::high,
                                      MovingWall<Cell<Type>, Rank>{salt});
                        });
                      },
                      [](std::int64_t) {}});
  }

  /// Calls `use` with the variable as the Field or the Temporary that it is.
  template <int Type, class Use>
  static Stages<> with_operand(const Actual& actual, Name<Type> name, const Use& use) {
    if (is_temporary(name.number)) return use(std::get<Type>(actual.temporaries)[name.number - 2]);
    return use(std::get<Type>(actual.fields)[name.number]);
  }

  void run_model(const Index<Rank>& probe) {
    for (int step = 0; step < steps_; ++step) {
      auto before = models_;
      for (const Item& item : items_) item.model(first_step_ + step);
      probed_.push_back(model(Name<0>{0})[probe]);
      ExactAccumulator squares{};
      for_each_number<2>([&](auto type) {
        for (int v = 0; !is_temporary(v); ++v) {
          auto& after = std::get<type>(models_)[v];
          for_each_index(after.domain, [&](const Index<Rank>& index) {
            std::vector<double> old;
            for_each_part(std::get<type>(before)[v][index], [&](auto x, int) { old.push_back(x); });
            for_each_part(after[index],
                          [&](double x, int n) { squares += (x - old[n]) * (x - old[n]); });
          });
        }
      });
      norm_ = std::sqrt(detail::finish(detail::bind<double>(ExactSum{}), squares));
    }
  }

  template <int Type>
  FieldOptions<Rank> options_of(Name<Type> name) {
    const WallModel<Rank>& walls = std::get<Type>(before_)[name.number].walls;
    return {halos_[Type][name.number], walls.boundary(SerialField<Cell<Type>, Rank>::make),
            walls.staggered};
  }

  /// Gives a variable a new field, as the output of an `apply` that may read the old one.
  template <int Type>
  void renew(Actual& actual, Name<Type> name) {
    auto& field = std::get<Type>(actual.fields)[name.number];
    field = {"renewed", field.grid(), options_of(name)};
    actual.handles[Type][name.number] = field.handle();
  }

  Actual make_actual(const Grid<Rank>& grid, bool wraps, bool has_temporaries) {
    Actual actual;
    for_each_number<2>([&](auto type) {
      using T = Cell<type>;
      for (int v = 0; v < variables; ++v) {
        const std::string label = detail::concat(type == 0 ? "a" : "b", v);
        const FieldOptions<Rank> options = options_of(Name<type>{v});
        if (is_temporary(v) && has_temporaries) {
          actual.handles[type].push_back(
              std::get<type>(actual.temporaries).emplace_back(label, grid, options).handle());
          continue;
        }
        auto& field = std::get<type>(actual.fields).emplace_back(label, grid, options);
        const Index<Rank> extents = field.with_ghosts().extents();
        if (wraps && v == 0)
          field = field.wrap(label, grid, View<Dynamic<T, Rank>, LayoutLeft>("", extents), options);
        if (wraps && v == 1)
          field =
              field.wrap(label, grid, View<Dynamic<T, Rank>, LayoutRight>("", extents), options);
        fill(field, field.owned(),
             [&](const Index<Rank>& i) { return std::get<type>(before_)[v][i]; });
        actual.handles[type].push_back(field.handle());
      }
    });
    return actual;
  }

  void compare(const Actual& actual) {
    for_each_number<2>([&](auto type) {
      for (int v = 0; !is_temporary(v); ++v) {
        const auto& field = std::get<type>(actual.fields)[v];
        const auto cells = cells_in(field, field.owned());
        const auto* got = cells.data();
        for_each_index(field.owned(), [&](const Index<Rank>& index) {
          const auto& wanted = model(Name<type>{v})[index];
          // NOLINTNEXTLINE(bugprone-suspicious-memory-comparison): the bits are what is promised.
          if (std::memcmp(got, &wanted, sizeof wanted) != 0 && wrong_++ == 0) {
            ADD_FAILURE() << field.label() << to_string(index) << " is "
                          << testing::PrintToString(*got) << ", not "
                          << testing::PrintToString(wanted);
          }
          ++got;
        });
      }
    });
  }

  template <class T>
  using PerVariable = std::array<std::array<T, variables>, 2>;

  Dice dice_;
  int steps_ = dice_.between(1, 7);
  int first_step_ = dice_.between(0, 9);
  WallModel<Rank> grid_;
  std::tuple<Models<A>, Models<B>> before_;
  std::tuple<Models<A>, Models<B>> models_;
  PerVariable<int> halos_{};
  PerVariable<bool> has_values_{};
  PerVariable<bool> changed_{};
  PerVariable<std::map<std::pair<int, int>, int>> salts_;  ///< of each wall that the list has set
  std::vector<Item> items_;
  std::string text_;
  float shared_ = 0;
  std::vector<A> probed_;
  double norm_ = 0;
  std::atomic<int> wrong_ = 0;
};

}  // namespace sundog::test
