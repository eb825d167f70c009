package main

import "bytes"

// skeletonOf returns Go source without its comments, function bodies and composite literals' elements.
//
// That is all that other code can see of a file. It is a small part of the text, so it is quick to parse and
// type-check, and most edits leave it as it was.
func skeletonOf(text []byte) []byte {
	out := make([]byte, 0, len(text)/8)
	countsElements := false // after `[...]`, where the elements decide the type
	for at := 0; at < len(text); {
		end := tokenEnd(text, at)
		switch {
		case end > at+1 && text[at] == '/':
			out = append(out, commentStandIn(text[at:end]))
		case text[at] == '{' && !opensType(out):
			end = blockEnd(text, at)
			if countsElements {
				out = append(out, text[at:end]...)
			} else {
				out = append(out, "{}"...)
			}
			countsElements = false
		default:
			countsElements = countsElements || text[at] == '[' && bytes.HasPrefix(text[at:], []byte("[...]"))
			out = append(out, text[at:end]...)
		}
		at = end
	}
	return out
}

// A comment that spans lines ends a statement, as a line break does.
func commentStandIn(comment []byte) byte {
	if bytes.IndexByte(comment, '\n') >= 0 {
		return '\n'
	}
	return ' '
}

func opensType(before []byte) bool {
	before = bytes.TrimRight(before, " \t\n")
	start := len(before)
	for start > 0 && isWordByte(before[start-1]) {
		start--
	}
	word := string(before[start:])
	return word == "struct" || word == "interface"
}

func isWordByte(c byte) bool {
	return c == '_' || c >= 0x80 || '0' <= c && c <= '9' || 'a' <= c|0x20 && c|0x20 <= 'z'
}

// blockEnd returns the offset after the brace that closes the one at start.
func blockEnd(text []byte, start int) int {
	depth := 0
	for at := start; at < len(text); at++ {
		switch text[at] {
		case '{':
			depth++
		case '}':
			if depth--; depth == 0 {
				return at + 1
			}
		case '/', '"', '\'', '`':
			at = tokenEnd(text, at) - 1
		}
	}
	return len(text)
}

// tokenEnd returns the offset after the comment or quoted literal at start, or else after the byte there.
func tokenEnd(text []byte, start int) int {
	switch quote := text[start]; quote {
	case '`':
		return min(offsetOf(text, start+1, "`")+1, len(text))
	case '"', '\'':
		at := start + 1
		for ; at < len(text) && text[at] != quote && text[at] != '\n'; at++ {
			if text[at] == '\\' {
				at++
			}
		}
		return min(at+1, len(text))
	case '/':
		if bytes.HasPrefix(text[start:], []byte("//")) {
			return offsetOf(text, start, "\n")
		}
		if bytes.HasPrefix(text[start:], []byte("/*")) {
			return min(offsetOf(text, start+2, "*/")+2, len(text))
		}
	}
	return start + 1
}

func offsetOf(text []byte, from int, wanted string) int {
	if found := bytes.Index(text[from:], []byte(wanted)); found >= 0 {
		return from + found
	}
	return len(text)
}
