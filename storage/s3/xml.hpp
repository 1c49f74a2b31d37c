// The XML of S3's requests and answers.
#pragma once

#include <string>
#include <vector>

namespace understudy::engine {

struct XmlElement {
  std::string name;
  std::string text;
  std::vector<XmlElement> children;

  /// The text of the first child of that name; empty if there is none.
  std::string operator[](const std::string& child) const;
};

/// The root element, with two levels below it. It has no name if `text` is not XML.
XmlElement parse_xml(const std::string& text);

std::string xml_escaped(const std::string& text);

}  // namespace understudy::engine
