#include "runs/directory/declarations.hpp"

#include <fmt/format.h>

#include <boost/algorithm/string/replace.hpp>
#include <boost/core/demangle.hpp>

#include "runs/launch/identity.hpp"
#include "understudy/aggregate.hpp"
#include "understudy/detail/channel.hpp"
#include "understudy/state.hpp"

namespace understudy::engine {
namespace {

// The C++ name of `T`, from the type of `TypeOf<T>`.
std::string name_within(const std::type_info& wrapped) {
  const std::string name =
      boost::replace_all_copy(boost::core::demangle(wrapped.name()), " >", ">");
  const std::size_t start = name.find('<') + 1;
  return name.substr(start, name.size() - start - 1);
}

std::string without_last_arguments(std::string name) {
  int depth = 0;
  do {
    depth += (name.back() == '>' ? 1 : 0) - (name.back() == '<' ? 1 : 0);
    name.pop_back();
  } while (depth > 0 && !name.empty());
  return name;
}

std::string text_of(const detail::TypeTag& type) {
  std::string name = type.tag != nullptr ? type.tag : name_within(*type.type);
  if (type.arguments.empty()) return name;
  std::vector<std::string> arguments;
  arguments.reserve(type.arguments.size());
  for (const detail::TypeTag& argument : type.arguments) arguments.push_back(text_of(argument));
  return fmt::format("{}<{}>", type.tag != nullptr ? name : without_last_arguments(name),
                     fmt::join(arguments, ", "));
}

std::string type_of(const detail::Member& member) {
  return fmt::format("{} with values of {} bytes", text_of(member.stored_type()),
                     member.value_bytes());
}

}  // namespace

// States are stored by name, and the others by their order.
Declarations declared_by(Job& job) {
  using detail::JobAccess;
  Declarations declared;
  for (const auto* state : JobAccess::all<detail::StateBase>(job)) {
    const std::string name = "the state '" + state->name() + "'";
    declared.types[name] = type_of(*state);
    if (state->may_be_new()) declared.may_be_new.insert(name);
  }
  for (int number = 0; const auto* aggregate : JobAccess::all<detail::AggregateBase>(job)) {
    declared.types[fmt::format("aggregate {}", ++number)] =
        aggregate->name() + ", " + type_of(*aggregate);
  }
  for (int number = 0; const auto* channel : JobAccess::all<detail::ChannelBase>(job)) {
    declared.types[fmt::format("channel {}", ++number)] =
        channel->name() + ", " + type_of(*channel);
  }
  return declared;
}

std::string incompatibility(const std::map<std::string, std::string>& stored,
                            const Declarations& job) {
  std::map<std::string, std::string> needed = job.types;
  for (const std::string& name : job.may_be_new) {
    if (!stored.contains(name)) needed.erase(name);
  }
  return difference(stored, needed);
}

}  // namespace understudy::engine
