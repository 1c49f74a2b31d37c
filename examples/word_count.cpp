// A word count: an input read as lines, a map as state, text in messages, and rows of text. Each
// worker counts its share of the file, and sends each count to the worker that owns the word.
//
//     word_count run book.txt -o counts.csv
#include <algorithm>
#include <cctype>
#include <map>
#include <sstream>
#include <string>

#include "understudy/actor.hpp"
#include "understudy/main.hpp"

// Letters in lower case, and spaces for the rest of ASCII. All other characters stay as they are.
std::string letters_of(std::string_view text) {
  std::string letters;
  for (const unsigned char c : text) {
    letters += static_cast<char>(c >= 128 || std::isalpha(c) != 0 ? std::tolower(c) : ' ');
  }
  return letters;
}

struct WordCount : understudy::Actor<char> {
  Input text{this, "text", "The words to count"};
  State<std::map<std::string, long>> counts{this, "counts"};

  void load(Loading& /*loading*/) override {
    for (const auto& line : text.lines()) {
      std::istringstream words(letters_of(line.text));
      for (std::string word; words >> word;) ++(*counts)[word];
    }
  }

  // Workers own runs of the alphabet, so their parts of the output follow each other in order.
  int owner(const std::string& word) const {
    return std::min(static_cast<unsigned char>(word[0]) - 'a', 25) * workers() / 26;
  }

  void superstep(Step& step) override {
    if (step.number() == 0) {
      for (const auto& [word, count] : std::exchange(*counts, {})) {
        send(owner(word), word + ' ' + std::to_string(count) + ' ');
      }
    }
    std::istringstream received(std::string(inbox().begin(), inbox().end()));
    std::string word;
    for (long count = 0; received >> word >> count;) (*counts)[word] += count;
    step.halt();
  }

  void finish(Output& output) override {
    for (const auto& [word, count] : *counts) output.write_row({"word", "count"}, word, count);
  }
};

int main(int argc, char** argv) { return understudy::main<WordCount>(argc, argv); }
