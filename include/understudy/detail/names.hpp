// Lets a job's class name the API's types without their namespace.
#pragma once

#include "understudy/aggregate.hpp"
#include "understudy/array_aggregate.hpp"
#include "understudy/block.hpp"
#include "understudy/counter.hpp"
#include "understudy/gather.hpp"
#include "understudy/gauge.hpp"
#include "understudy/job.hpp"
#include "understudy/launch.hpp"
#include "understudy/parameter.hpp"
#include "understudy/random.hpp"
#include "understudy/state.hpp"

namespace understudy::detail {

struct Names {
  using Input = understudy::Input;
  using Shape = understudy::Shape;
  using Table = understudy::Table;
  using SparseMatrix = understudy::SparseMatrix;
  template <class T>
  using Array = understudy::Array<T>;
  template <class T>
  using ArrayState = understudy::ArrayState<T>;
  template <class T>
  using View = understudy::View<T>;
  using Launch = understudy::Launch;
  using Loading = understudy::Loading;
  using Reloading = understudy::Reloading;
  using Step = understudy::Step;
  using Output = understudy::Output;
  using NamedOutput = understudy::NamedOutput;
  template <class T>
  using Parameter = understudy::Parameter<T>;
  static constexpr OnResume kChangeable = understudy::kChangeable;
  template <class T>
  using State = understudy::State<T>;
  template <class T>
  using Constant = understudy::Constant<T>;
  template <class T>
  using Sum = understudy::Sum<T>;
  template <class T>
  using Min = understudy::Min<T>;
  template <class T>
  using Max = understudy::Max<T>;
  template <class T>
  using ArraySum = understudy::ArraySum<T>;
  template <class T>
  using ArrayMin = understudy::ArrayMin<T>;
  template <class T>
  using ArrayMax = understudy::ArrayMax<T>;
  template <class T>
  using Gather = understudy::Gather<T>;
  using Counter = understudy::Counter;
  using Gauge = understudy::Gauge;
  template <std::size_t N>
  using Block = understudy::Block<N>;
  using Random = understudy::Random;
};

}  // namespace understudy::detail
