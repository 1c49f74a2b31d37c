# Takes source files, and then Markdown files. In a table whose first column is headed `message`,
# all that stands there between backquotes must be in the sources. A `…` is a part that varies.

function refuse(why) {
  printf "%s:%d: %s\n", FILENAME, FNR, why
  failed = 1
}

function holds_all(text, message,    parts, count, i, at) {
  count = split(message, parts, / ?… ?/)
  for (i = 1; i <= count; ++i) {
    if (parts[i] == "") continue
    at = index(text, parts[i])
    if (!at) return 0
    text = substr(text, at + length(parts[i]))
  }
  return 1
}

function check_message(message,    path) {
  for (path in sources) if (holds_all(sources[path], message)) return
  refuse("no source has the message: " message)
}

# Comments say nothing to users, and a string may go on in the next line.
FILENAME !~ /\.md$/ {
  if ($0 ~ /^ *(\/\/|#)/ || !index($0, "\"")) next
  if (!(goes_on && sub(/^ *"/, ""))) $0 = "\n" $0
  goes_on = sub(/"$/, "")
  sources[FILENAME] = sources[FILENAME] $0
  next
}

!/^\|/ { in_table = 0 }

in_table {
  split($0, cells, "|")
  count = split(cells[2], pieces, "`")
  for (piece = 2; piece < count; piece += 2) check_message(pieces[piece])
}

/^\| message \|/ { in_table = 1 }

END { exit failed }
