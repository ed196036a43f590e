package doc

import (
	"bytes"
	"errors"
	"io"
	"regexp"
	"sort"
	"strconv"
	"strings"
	"unicode/utf8"

	"gopkg.in/yaml.v3"
)

// aliasBudget bounds what aliases expand to: the bytes of each scalar, and
// aliasValueCost for every value.
const (
	aliasBudget    = 16 << 20
	aliasValueCost = 64
)

func (r *Reader) parseYAML(text []byte) (*Node, error) {
	decoder := yaml.NewDecoder(bytes.NewReader(text))
	converter := yamlConverter{reader: r, bangs: bareBangs(text)}
	var root *Node
	for {
		var document yaml.Node
		if err := decoder.Decode(&document); errors.Is(err, io.EOF) {
			return root, nil
		} else if err != nil {
			return nil, yamlFault(text, err)
		}
		node, err := converter.convert(document.Content[0], 0, nil)
		switch {
		case err != nil:
			return nil, err
		case node.Kind == Null:
		case root != nil:
			return nil, &SyntaxError{node.Pos, "syntax", "a second YAML document starts here; keep one to a file"}
		default:
			root = node
		}
	}
}

var (
	yamlMessage  = regexp.MustCompile(`(?s)^yaml: (?:line (\d+): )?(.*)`)
	unknownAlias = regexp.MustCompile(`^unknown anchor '(.*)' referenced`)
	bareBang     = regexp.MustCompile(`[:,\[-] +! `)
	// A template that YAML takes for a map: one that starts a longer value, or
	// one inside an unquoted value between braces or brackets.
	unquotedTemplate = regexp.MustCompile(`^[^"'#]*?(?::|^\s*-)\s+(\{\{)[^{}]*\}\}\s*(?:[^\s,}\]#]|,[^:]*$)|^[^"'#]*?[:-]\s+[{\[][^"'#]*?[^\s:,{\[]\s*(\{\{)`)
)

func yamlFault(text []byte, err error) error {
	pos, message := Pos{1, 1}, err.Error()
	if parts := yamlMessage.FindStringSubmatch(message); parts != nil {
		line, _ := strconv.Atoi(parts[1])
		pos.Line, message = max(line, 1), parts[2]
	}
	lines := strings.Split(string(text), "\n")
	pos.Line = min(pos.Line, len(lines))
	switch alias := unknownAlias.FindStringSubmatch(message); {
	case alias != nil:
		pos = newCursor(text).moveTo(bytes.Index(text, []byte("*"+alias[1])))
		message += "; quote text that starts with *"
	case strings.Contains(message, "max depth"):
		return tooDeep(pos)
	case strings.Contains(message, "mapping values are not allowed"):
		message += `; check the indentation, and quote text that holds ": "`
	case strings.HasPrefix(strings.TrimLeft(lines[pos.Line-1], " "), "\t"):
		message += "; indent with spaces, not tabs"
	case strings.Contains(message, "cannot start any token") || strings.Contains(message, "alphabetic or numeric"):
		message += "; quote text that starts with @, %, &, * or a backtick"
	case strings.Contains(message, "did not find expected"):
		// The parser names only the start of the enclosing block.
		if len(text) <= longestSearched {
			pos.Line = firstBadLine(lines, pos.Line, err)
		}
		if match := unquotedTemplate.FindStringSubmatchIndex(lines[pos.Line-1]); match != nil {
			pos.Column = utf8.RuneCountInString(lines[pos.Line-1][:max(match[2], match[4])]) + 1
			return &SyntaxError{pos, "syntax", `YAML reads {{ as the start of a map; quote this value, as in "{{name}}, hello"`}
		}
		message += "; check the indentation and the closing brackets, and quote any value that holds quotes or brackets"
	}
	line := lines[pos.Line-1]
	pos.Column = max(pos.Column, len(line)-len(strings.TrimLeft(line, " "))+1)
	return &SyntaxError{pos, "syntax", "invalid YAML: " + message}
}

// longestSearched bounds the files that are parsed again to find a fault's line.
const longestSearched = 1 << 20

// firstBadLine returns the first line, from start on, at which a cut copy of
// the file has the same fault as the whole.
func firstBadLine(lines []string, start int, fault error) int {
	return start + sort.Search(len(lines)-start, func(i int) bool {
		err := yaml.Unmarshal([]byte(strings.Join(lines[:start+i], "\n")+"\n"), new(yaml.Node))
		return err != nil && err.Error() == fault.Error()
	})
}

// bareBangs finds each "! ". Before a value, as in "when: ! exists(x)", that is
// an empty tag, of which the parser leaves no trace.
func bareBangs(text []byte) map[Pos]bool {
	bangs, cursor := map[Pos]bool{}, newCursor(text)
	for _, match := range bareBang.FindAllIndex(text, maxProblems) {
		bangs[cursor.moveTo(match[1]-2)] = true
	}
	return bangs
}

type yamlConverter struct {
	reader   *Reader
	expanded int
	bangs    map[Pos]bool
}

// convert turns a YAML node into a Node; alias is the outermost alias being expanded.
func (c *yamlConverter) convert(from *yaml.Node, depth int, alias *yaml.Node) (*Node, error) {
	pos := posOf(from)
	if alias != nil {
		if c.expanded += aliasValueCost + len(from.Value); c.expanded > aliasBudget {
			return nil, &SyntaxError{posOf(alias), "too-large", "aliases expand to more than the limit of 16 MiB"}
		}
	}
	if name, ok := bareTemplate(from); ok {
		return &Node{Kind: String, Pos: pos, Text: "{{" + name + "}}"}, nil
	}
	switch {
	case from.Kind == yaml.ScalarNode:
		return c.scalar(from), nil
	case depth >= MaxDepth:
		return nil, tooDeep(pos)
	case from.Kind == yaml.AliasNode:
		if alias == nil {
			alias = from
		}
		return c.convert(from.Alias, depth, alias)
	case from.Kind == yaml.MappingNode:
		return c.mapping(from, depth, alias)
	}
	list := &Node{Kind: List, Pos: pos}
	for _, item := range from.Content {
		node, err := c.convert(item, depth+1, alias)
		if err != nil {
			return nil, err
		}
		list.Items = append(list.Items, node)
	}
	return list, nil
}

func posOf(node *yaml.Node) Pos { return Pos{node.Line, node.Column} }

func isPlain(node *yaml.Node) bool { return node.Kind == yaml.ScalarNode && node.Style == 0 }

// bareTemplate recognises an unquoted {{name}}, which YAML reads as a map
// whose only key is a map.
func bareTemplate(node *yaml.Node) (name string, ok bool) {
	for range 2 {
		if node.Kind != yaml.MappingNode || len(node.Content) != 2 || !isPlain(node.Content[1]) || node.Content[1].Value != "" {
			return "", false
		}
		node = node.Content[0]
	}
	return node.Value, node.Kind == yaml.ScalarNode
}

func (c *yamlConverter) scalar(from *yaml.Node) *Node {
	node := Text(from.Value)
	switch {
	case isPlain(from) && (from.Value == "" || from.Value == "~"):
		node.Kind = Null
	case isPlain(from) || from.Style == yaml.TaggedStyle && from.Tag != "!!str":
		node = Scalar(from.Value)
	}
	node.Pos = posOf(from)
	switch comment := from.LineComment; {
	case c.bangs[node.Pos]:
		c.reader.Errorf(node.Pos, "syntax", "YAML reads ! as a tag and drops it; quote this value")
	case from.Style&yaml.TaggedStyle != 0 && !strings.HasPrefix(from.Tag, "!!"):
		c.reader.Errorf(node.Pos, "syntax", "YAML reads %s as a tag and drops it; quote this value", from.Tag)
	case isPlain(from) && strings.Contains(from.Value, " ") && comment != "" && !strings.HasPrefix(comment, "# "):
		c.reader.Warnf(node.Pos, "cut-by-comment", "YAML reads # as the start of a comment; quote this value if the # is part of it")
	}
	return node
}

func (c *yamlConverter) mapping(from *yaml.Node, depth int, alias *yaml.Node) (*Node, error) {
	node := &Node{Kind: Map, Pos: posOf(from)}
	var merged []*Node
	for i := 0; i+1 < len(from.Content); i += 2 {
		key, rawValue := from.Content[i], from.Content[i+1]
		value, err := c.convert(rawValue, depth+1, alias)
		switch {
		case err != nil:
			return nil, err
		case key.Kind != yaml.ScalarNode:
			return nil, &SyntaxError{posOf(key), "syntax", "a key must be text; quote this"}
		case key.Tag == "!!merge" && value.Kind >= List:
			merged = append(append(merged, value), value.Items...)
		case from.Style == yaml.FlowStyle && i > 0 && isPlain(from.Content[i-1]) && isPlain(rawValue) && rawValue.Value == "":
			c.reader.Errorf(posOf(key), "syntax", "between braces a comma ends the value of %q; quote that value, or give this key one", from.Content[i-2].Value)
		default:
			node.Fields = append(node.Fields, Field{key.Value, posOf(key), value})
		}
	}
	mergeInto(node, merged)
	return node, nil
}

// mergeInto applies YAML's << key: a map's own keys win, then earlier sources.
func mergeInto(node *Node, sources []*Node) {
	if len(sources) == 0 {
		return
	}
	taken := map[string]bool{}
	for _, field := range node.Fields {
		taken[field.Key] = true
	}
	for _, source := range sources {
		for _, field := range source.Fields {
			if !taken[field.Key] {
				taken[field.Key] = true
				node.Fields = append(node.Fields, field)
			}
		}
	}
}
