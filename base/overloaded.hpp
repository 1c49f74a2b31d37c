// A visitor for std::visit, made of lambdas.
#pragma once

namespace understudy::engine {

template <class... Cases>
struct Overloaded : Cases... {
  using Cases::operator()...;
};
template <class... Cases>
Overloaded(Cases...) -> Overloaded<Cases...>;

}  // namespace understudy::engine
