// Each macro turns on one mistake, which must be met by a static_assert that explains it.

#include <string>
#include <unordered_map>

#include "understudy/actor.hpp"
#include "understudy/vertex_actor.hpp"

struct Person {
  std::string name;
};

#ifdef MESSAGE_WITH_A_STRING
using Message = Person;
#else
using Message = int;
#endif

#ifdef VERTEX_MESSAGE_WITH_A_STRING
struct Chatty : understudy::VertexActor<int, Person> {};
#endif

struct Misuse : understudy::Actor<Message> {
#ifdef STATE_WITHOUT_SAVE_AND_LOAD
  State<Person> person{this, "person"};
#endif
#ifdef UNORDERED_STATE
  State<std::unordered_map<int, int>> table{this, "table"};
#endif

  void superstep(Step& step) override {
#ifdef INBOX_OF_ANOTHER_TYPE
    inbox<double>();
#endif
    step.halt();
  }
};

int main() { const Misuse job; }
