# Turns one --help into a part of the man page, under the heading `title`. With `only`, it keeps
# just the options of that group.

function roff(text) {
  gsub(/\\/, "\\e", text)
  gsub(/-/, "\\-", text)
  return "\\&" text
}

BEGIN { print ".SS \"" title "\"" }
/^Usage:/ || /^       [^ ]/ || /^  -h,--help/ || !NF { next }
/^[^ ].*:$/ { group = $0; next }
group == "Jobs:" || group == "Kinds:" { next }
only != "" && group != "" && group != only { next }

# An option, or the line that a long one's help starts on.
/^  [^ ]/ {
  line = substr($0, 3)
  gap = match(line, /  +/)
  name = gap ? substr(line, 1, gap - 1) : line
  if (group == "Positionals:") name = $1
  print ".TP\n.B " roff(name)
  if (gap) print roff(substr(line, gap + RLENGTH))
  begun = gap
  next
}
/^ / {
  sub(/^ +/, "")
  print (begun++ ? ".br\n" : "") roff($0)
  next
}
{ print ".PP\n" roff($0) }
