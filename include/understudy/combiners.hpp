// Combiners: how a `VertexActor` folds the messages to one vertex into one.
//
// Any type like these will do. Its call is given messages in any grouping and order, so it should
// be associative and commutative.
#pragma once

namespace understudy {

/// Every message is delivered.
struct NoCombiner {};

/// The sum. For `double`, `float` and `std::int64_t` it runs on the tuned pull kernel.
struct CombineSum {
  template <class Message>
  Message operator()(const Message& a, const Message& b) const {
    return static_cast<Message>(a + b);
  }
};

/// The least, by `<`.
struct CombineMin {
  template <class Message>
  Message operator()(const Message& a, const Message& b) const {
    return b < a ? b : a;
  }
};

/// The greatest, by `<`.
struct CombineMax {
  template <class Message>
  Message operator()(const Message& a, const Message& b) const {
    return a < b ? b : a;
  }
};

}  // namespace understudy
