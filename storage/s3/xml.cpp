#include "storage/s3/xml.hpp"

#include <algorithm>
#include <boost/property_tree/xml_parser.hpp>
#include <sstream>

namespace understudy::engine {
namespace {

namespace xml_parser = boost::property_tree::xml_parser;

XmlElement element_of(const boost::property_tree::ptree::value_type& node, int levels) {
  XmlElement element{node.first, node.second.data()};
  if (levels == 0) return element;
  for (const auto& child : node.second) element.children.push_back(element_of(child, levels - 1));
  return element;
}

}  // namespace

std::string XmlElement::operator[](const std::string& child) const {
  const auto found = std::ranges::find(children, child, &XmlElement::name);
  return found == children.end() ? "" : found->text;
}

XmlElement parse_xml(const std::string& text) {
  boost::property_tree::ptree tree;
  std::istringstream stream(text);
  try {
    read_xml(stream, tree, xml_parser::no_comments);
  } catch (const xml_parser::xml_parser_error&) {
    return {};
  }
  return tree.empty() ? XmlElement{} : element_of(tree.front(), 2);
}

std::string xml_escaped(const std::string& text) { return xml_parser::encode_char_entities(text); }

}  // namespace understudy::engine
