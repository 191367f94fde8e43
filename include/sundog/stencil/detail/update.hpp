#pragma once

#include <cstddef>
#include <cstdint>
#include <cstring>
#include <tuple>
#include <type_traits>
#include <utility>

#include <sundog/stencil/detail/jobs.hpp>
#include <sundog/stencil/detail/take_apart.hpp>
#include <sundog/stencil/window.hpp>

// All that the engines know of a user's update: its Windows, its results, and how to call it.
namespace sundog::detail::inline stencil {

/// For std::max, since NVRTC has no <algorithm>.
template <class... Numbers>
constexpr int largest_of(Numbers... numbers) {
  int largest = 0;
  ((largest = static_cast<int>(numbers) > largest ? static_cast<int>(numbers) : largest), ...);
  return largest;
}

template <class... T>
struct Types {
  static constexpr int size = sizeof...(T);
  template <int I>
  using At = std::tuple_element_t<I, std::tuple<T...>>;
};

template <class Result, class F, class... Parameters>
Types<std::remove_cvref_t<Parameters>...> parameters_of(Result (F::*)(Parameters...) const);

/// The Windows that F takes. A generic update gets the shape's radius for every field.
template <class F, int Rank, int Radius, class... Cells>
struct WindowsOf {
  using type = Types<Window<Cells, Rank, Radius>...>;
};
template <class F, int Rank, int Radius, class... Cells>
  requires requires { parameters_of(&F::operator()); }
struct WindowsOf<F, Rank, Radius, Cells...> {
  using type = decltype(parameters_of(&F::operator()));
};

template <class W, class Cell, int Rank>
inline constexpr bool is_window_on = false;
template <class Cell, int Rank, int Radius>
inline constexpr bool is_window_on<Window<Cell, Rank, Radius>, Cell, Rank> = true;

template <int Rank, class... Windows, class... Cells>
constexpr bool are_windows_on(Types<Windows...>, Types<Cells...>) {
  if constexpr (sizeof...(Windows) != sizeof...(Cells)) {
    return false;
  } else {
    return (is_window_on<Windows, Cells, Rank> && ...);
  }
}

/// Whether an update that returns this can serve these outputs. The members of a struct are checked
/// when it is taken apart.
template <class Result, class... Outputs>
constexpr bool fits_outputs() {
  if constexpr (sizeof...(Outputs) == 1) {
    return (std::is_convertible_v<Result, Outputs> && ...);
  } else if constexpr (requires { std::tuple_size<Result>::value; }) {
    return std::tuple_size<Result>::value == sizeof...(Outputs);
  } else {
    return std::is_class_v<Result>;
  }
}

/// As a class, this complains once, however many kernels call the update.
template <class Result, class... Outputs>
struct ResultCheck {
  static constexpr bool fits = fits_outputs<Result, Outputs...>();
  static_assert(fits, "an update must return one value for each output, of that field's cell type");
};

template <class F, int Rank, class Shape, class Windows, class Outputs>
struct StencilUpdate;

template <class F, int Rank, class Shape, class... Windows, class... Outputs>
struct StencilUpdate<F, Rank, Shape, Types<Windows...>, Types<Outputs...>> {
  static_assert(((Windows::radius <= Shape::radius) && ...),
                "a Window's radius is larger than that of the stencil's shape");
  static_assert(std::is_invocable_v<const F&, const Windows&...>,
                "an update must be callable, as const, with one Window for each field");

  using Functor = F;
  using shape = Shape;
  static constexpr int rank = Rank;
  static constexpr bool corners = Shape::corners && Rank > 1;
  static constexpr int inputs = sizeof...(Windows);
  static constexpr int outputs = sizeof...(Outputs);
  static constexpr int radii[inputs] = {Windows::radius...};
  static constexpr int radius = largest_of(Windows::radius...);
  static constexpr int planes_read = (Windows::planes + ...);
  static constexpr int largest_cell =
      largest_of(sizeof(Outputs)..., sizeof(typename Windows::value_type)...);
  static constexpr int output_bytes = (sizeof(Outputs) + ...);
  /// Whether the outputs are numbers or arrays of them, and so have a norm.
  static constexpr bool has_norm = (!cell_type<Outputs>().opaque() && ...);
  static constexpr bool has_only_floats =
      (std::is_same_v<typename Components<Outputs>::type, float> && ...);

  template <int I>
  using WindowAt = typename Types<Windows...>::template At<I>;
  template <int I>
  using Input = typename WindowAt<I>::value_type;
  template <int I>
  using Output = typename Types<Outputs...>::template At<I>;

  /// A tuple with one Holder<Window> for each input, or one Holder<cell type> for each output.
  template <template <class> class Holder>
  using PerInput = std::tuple<Holder<Windows>...>;
  template <template <class> class Holder>
  using PerOutput = std::tuple<Holder<Outputs>...>;

  /// Whether, in iterate, output O might be nothing but the present value of state I.
  template <int O, int I>
  static constexpr bool may_pass_along =
      WindowAt<O>::radius == 0 && WindowAt<I>::radius > 0 && std::is_same_v<Output<O>, Output<I>>;

  /// Computes one cell. `window(Int<i>)` makes input i's Window, and `store(Int<o>, value)` takes
  /// output o's value.
  template <class MakeWindow, class Store>
  SUNDOG_INLINE static void run(const F& f, const MakeWindow& window, const Store& store) {
    run(f, window, store, std::make_integer_sequence<int, inputs>{},
        std::make_integer_sequence<int, outputs>{});
  }

 private:
  // The CPU kernel's `window` is for the host alone. The call of the update stays checked.
#ifdef __NVCC__
#pragma nv_exec_check_disable
#endif
  template <int I, class MakeWindow>
  SUNDOG_INLINE static WindowAt<I> open(const MakeWindow& window) {
    if constexpr (Shape::low == Shape::high) {
      return window(Int<I>{});
    } else {
      WindowAt<I> one_sided = window(Int<I>{});
      one_sided.template keep_within<Shape>();
      return one_sided;
    }
  }

  template <class MakeWindow, class Store, int... I, int... O>
  SUNDOG_INLINE static void run(const F& f, const MakeWindow& window, const Store& store,
                                std::integer_sequence<int, I...>,
                                std::integer_sequence<int, O...>) {
    // A copy, in case the update returns a reference into a field that it also writes. It isn't
    // const, or g++ would keep it in memory.
    auto result = f(open<I>(window)...);
    using Result = decltype(result);
    if constexpr (ResultCheck<Result, Outputs...>::fits) {
      take_apart<outputs>(result, Scatter<Store, O...>{store});
    }
  }

  template <class Store, int... O>
  struct Scatter {
    template <class... Values>
    SUNDOG_INLINE void operator()(const Values&... values) const {
      static_assert((std::is_convertible_v<Values, Outputs> && ...),
                    "an update must return one value for each output, of that field's cell type");
      (store(Int<O>{}, static_cast<Outputs>(values)), ...);
    }
    const Store& store;
  };
};

/// The first few pairs for which `may_pass_along` holds.
template <class U>
inline constexpr OutputAliases pass_along_candidates = [] {
  OutputAliases pairs;
  [&]<int... N>(std::integer_sequence<int, N...>) {
    constexpr int states = U::outputs;
    const bool may[] = {U::template may_pass_along<N / states, N % states>...};
    for (int n = 0; n < states * states && pairs.count < OutputAliases::most; ++n) {
      if (may[n]) pairs.list[pairs.count++] = {n / states, n % states};
    }
  }(std::make_integer_sequence<int, U::outputs * U::outputs>{});
  return pairs;
}();

/// Whether two cells have the same bits, in a form that a compiler can often decide.
template <class T>
SUNDOG_INLINE bool same_cell(const T& a, const T& b) {
  using Word =
      std::conditional_t<sizeof(T) % 8 == 0 && alignof(T) >= 8, std::uint64_t,
                         std::conditional_t<sizeof(T) % 4 == 0, std::uint32_t, std::uint8_t>>;
  Word difference = 0;
  static_for<sizeof(T) / sizeof(Word)>([&](auto n) SUNDOG_ALWAYS {
    Word words[2];
    std::memcpy(&words[0], reinterpret_cast<const Word*>(&a) + n, sizeof(Word));
    std::memcpy(&words[1], reinterpret_cast<const Word*>(&b) + n, sizeof(Word));
    difference |= words[0] ^ words[1];
  });
  return difference == 0;
}

}  // namespace sundog::detail::inline stencil
