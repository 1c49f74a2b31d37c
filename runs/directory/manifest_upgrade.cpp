#include "runs/directory/manifest_upgrade.hpp"

#include <array>
#include <boost/algorithm/string/replace.hpp>

namespace understudy::engine {
namespace {

struct Renaming {
  const char* name;
  const char* tag;
  const char* nested = nullptr;  ///< The end of the name of a type within a template.
};

constexpr std::array kRenamings{
    Renaming{"understudy::State<", "state<"},
    Renaming{"understudy::Constant<", "constant<"},
    Renaming{"understudy::Counter ", "counter "},
    Renaming{"understudy::ArrayState<", "array_state<"},
    Renaming{"understudy::VertexState<", "vertex_state<"},
    Renaming{"understudy::Published<", "published<"},
    Renaming{"understudy::Gather<", "gather<"},
    Renaming{"understudy::detail::Aggregate<", "aggregate<"},
    Renaming{"understudy::detail::ArrayAggregate<", "array_aggregate<"},
    Renaming{"understudy::detail::Plus<", "sum<"},
    Renaming{"understudy::detail::Least<", "min<"},
    Renaming{"understudy::detail::Greatest<", "max<"},
    Renaming{"understudy::detail::Channel<", "channel<"},
    Renaming{"understudy::detail::Array<", "host_array<"},
    Renaming{"understudy::detail::Boxed<", "boxed<"},
    Renaming{"understudy::detail::Broadcasts<", "broadcasts<"},
    Renaming{"understudy::detail::HostVertexState<", "host_vertex_state<"},
    Renaming{"understudy::detail::VertexGraph", "vertex_graph"},
    Renaming{"understudy::detail::VertexEdges<", "changed_edge<", ">::Entry"},
    Renaming{"understudy::detail::Letters<", "vertex_message<", ">::Letter"},
    Renaming{"understudy::engine::ValueChannel", "value_channel"},
    Renaming{"understudy::engine::GraphCounts", "graph_counts"},
    Renaming{"understudy::engine::Bond", "component_link"},
    Renaming{"understudy::engine::StoredField<", "field<"}};

std::string with_tags(std::string type) {
  boost::replace_all(type, " >", ">");
  for (const auto& [name, tag, nested] : kRenamings) {
    if (type.find(name) == std::string::npos) continue;
    boost::replace_all(type, name, tag);
    if (nested != nullptr) boost::replace_all(type, nested, ">");
  }
  if (!type.starts_with("field<")) return type;
  const bool constant = type.find(", true> with") != std::string::npos;
  boost::replace_last(type, constant ? ", true> with" : ", false> with", "> with");
  return constant ? "constant_" + type : type;
}

}  // namespace

Manifest upgraded(Manifest stored, const JobDescription& job) {
  if (stored.revision != 0) return stored;
  for (auto& [name, type] : stored.declared) type = with_tags(type);

  std::string stamps_then;
  std::erase_if(stored.identity, [&](const auto& fact) {
    const bool is_stamp = fact.first.starts_with("the file /");
    if (is_stamp) stamps_then += fact.second + "\n";
    return is_stamp;
  });
  for (auto& [name, value] : stored.identity) {
    if (name.starts_with("the input '") && value != "a pipe") value = "a file";
  }
  std::string stamps_now;
  for (const auto& [path, stamp] : job.stamps) stamps_now += stamp + "\n";
  const bool same = without_changes_of_status(stamps_then) == without_changes_of_status(stamps_now);
  for (const auto& [name, input] : job.files)
    stored.inputs[name] = same ? input.content : InputContent();
  return stored;
}

}  // namespace understudy::engine
