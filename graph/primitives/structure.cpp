// Format version 1 stored both results in four phases, with messages between them. Their channels
// and aggregates are still declared, because a checkpoint numbers those in order. A checkpoint from
// before the last phase resumes by ignoring the messages and computing the result again.
#include "understudy/structure.hpp"

#include "graph/primitives/primitive.hpp"
#include "understudy/algorithms/triangles.hpp"

namespace understudy::engine {

class StoredResult : public Primitive {
 public:
  StoredResult(GraphActor* job, const std::string& name) : Primitive(job, name), actor_(job) {
    declare("phase", phase_);
  }

  bool is_done() const { return phase_ == kLastPhase; }
  const GraphActor& actor() const { return *actor_; }

  Step& step() const {
    if (step_ == nullptr) throw FatalError("'" + name() + "' can do this only in a superstep");
    return *step_;
  }

 protected:
  void set_done() { phase_ = kLastPhase; }

 private:
  static constexpr std::size_t kLastPhase = 4;

  void before_superstep(Step& step) override { step_ = &step; }
  void after_superstep(Step& /*step*/) override { step_ = nullptr; }

  const GraphActor* actor_;
  Step* step_ = nullptr;
  std::size_t phase_ = 0;
};

class StoredComponents final : public StoredResult {
 public:
  StoredComponents(GraphActor* job, const std::string& name)
      : StoredResult(job, name),
        version_1_{{job, name, "ghost roots"},
                   {job, "<" + name + " hub>"},
                   {job, "<" + name + " bonds>"}} {
    declare("roots", version_1_.roots);
    declare("labels", labels_);
  }

  ComponentFinder& finder() { return finder_.value(); }

  void keep(understudy::Array<std::int64_t> labels) {
    labels_ = std::move(labels);
    version_1_.roots = {};
    finder_.reset();
    set_done();
  }

  View<const std::int64_t> read() const {
    return is_done() ? labels_.read() : for_kernels(partition().ids);
  }

  void write_to(Output& output) const {
    output.holds_ids(name());
    output.write(name(), partition().ids,
                 is_done() ? std::span(labels_) : std::span(partition().ids));
  }

 private:
  struct Version1 {
    struct Link {
      friend detail::TypeTag type_tag(detail::TypeOf<Link>) {
        return detail::tagged<>("component_link");
      }
      std::int64_t low;
      std::int64_t high;
    };

    ValueChannel ghost_roots;
    Max<std::uint64_t> hub;
    Gather<std::vector<Link>> links;
    understudy::Array<std::uint32_t> roots;
  };

  void allocate() override {
    require(partition().counts.undirected != 0 && partition().source_ids.size() == known_count(),
            "an undirected graph with out-edges");
  }

  void before_prepare() override {
    if (is_done()) return;
    finder_.emplace(actor().local_graph());
    actor().adjacency();  // Copies to the GPU now, so that the time counts as loading.
  }

  Version1 version_1_;
  understudy::Array<std::int64_t> labels_;
  std::optional<ComponentFinder> finder_;
};

class StoredTriangles final : public StoredResult {
 public:
  StoredTriangles(GraphActor* job, const std::string& name)
      : StoredResult(job, name), version_1_{{job, name, "values"}, {job, name, "lists"}} {
    declare("degrees", degrees_);
    declare("links", links_);
  }

  void count() {
    TriangleCounts counts = count_triangles(step(), actor().local_graph());
    degrees_ = std::move(counts.neighbours);
    links_ = std::move(counts.links);
    set_done();
  }

  View<const std::uint32_t> neighbours() const { return own_part(degrees_); }
  View<const std::uint64_t> links() const { return own_part(links_); }

 private:
  struct Version1 {
    ValueChannel values;
    ValueChannel lists;
  };

  const char* lacks_device_code() const override { return "Triangles"; }

  void allocate() override {
    require(partition().has_in_edges() && partition().has_out_edges(), "in-edges and out-edges");
    degrees_ = Array<std::uint32_t>(known_count());
    links_ = Array<std::uint64_t>(known_count());
  }

  Version1 version_1_;
  /// By source number.
  Array<std::uint32_t> degrees_;
  Array<std::uint64_t> links_;
};

}  // namespace understudy::engine

namespace understudy {

Components::Components(GraphActor* job, const std::string& name)
    : stored_(std::make_unique<engine::StoredComponents>(job, name)) {}
Components::~Components() = default;

View<const std::int64_t> Components::read() const { return stored_->read(); }
void Components::write_to(Output& output) const { stored_->write_to(output); }
bool Components::found() const { return stored_->is_done(); }
Step& Components::step() const { return stored_->step(); }
ComponentFinder&& Components::finder() { return std::move(stored_->finder()); }
Adjacency Components::lists() const { return stored_->actor().adjacency(); }
void Components::keep(Array<std::int64_t> labels) { stored_->keep(std::move(labels)); }

Triangles::Triangles(GraphActor* job, const std::string& name)
    : stored_(std::make_unique<engine::StoredTriangles>(job, name)) {}
Triangles::~Triangles() = default;

bool Triangles::count() {
  if (!stored_->is_done()) stored_->count();
  return true;
}
View<const std::uint32_t> Triangles::neighbours() const { return stored_->neighbours(); }
View<const std::uint64_t> Triangles::links() const { return stored_->links(); }

}  // namespace understudy
