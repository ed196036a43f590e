package document

import (
	"bytes"
	"errors"
	"io"
	"regexp"
	"slices"
	"strings"

	"gopkg.in/yaml.v3"
)

// aliasBudget bounds what aliases expand to: the bytes of each scalar, and
// aliasValueCost for every value.
const (
	aliasBudget    = 16 << 20
	aliasValueCost = 64
)

func (r *Reader) parseYAML(text []byte) (*Node, error) {
	syntax, err := YAMLSyntax(text)
	if syntax == nil {
		return nil, err
	}
	converter := yamlConverter{reader: r, bangs: bareBangs(text)}
	return converter.convert(syntax, 0, nil)
}

// YAMLSyntax returns the parser's own tree of a file's one document, which also
// has the style of each value, or nil for none. Its error is a *SyntaxError.
func YAMLSyntax(text []byte) (*yaml.Node, error) {
	text, masked := maskQuestions(text)
	decoder := yaml.NewDecoder(bytes.NewReader(text))
	var root *yaml.Node
	for {
		var document yaml.Node
		err := decoder.Decode(&document)
		if errors.Is(err, io.EOF) {
			return root, nil
		}
		if err != nil {
			return nil, yamlFault(text, err)
		}
		top := document.Content[0]
		if isPlain(top) && slices.Contains([]string{"", "~", "null"}, top.Value) {
			continue
		}
		if root != nil {
			return nil, &SyntaxError{posOf(top), "syntax", "a second YAML document starts here; keep one to a file"}
		}
		root = top
		if masked {
			unmaskQuestions(root)
		}
	}
}

// questionMask is a noncharacter, which Unicode reserves for a program's own use.
const questionMask = "\uFDD0"

var (
	questionInText = regexp.MustCompile(`[^\s\[{,:?-][ ?]*\?`)
	maskInText     = regexp.MustCompile(`\x{FDD0}|(?i)\\u0*FDD0`)
	bareBang       = regexp.MustCompile(`[:,\[-] +! `)
)

// maskQuestions hides the question marks in text from the parser, which refuses
// {say: Your name?} although YAML 1.2, and so every editor, accepts it.
func maskQuestions(text []byte) (_ []byte, masked bool) {
	if !bytes.Contains(text, []byte("?")) || maskInText.Match(text) {
		return text, false
	}
	mask := func(match []byte) []byte { return bytes.ReplaceAll(match, []byte("?"), []byte(questionMask)) }
	return questionInText.ReplaceAllFunc(text, mask), true
}

func unmaskQuestions(node *yaml.Node) {
	node.Value = strings.ReplaceAll(node.Value, questionMask, "?")
	for _, inner := range node.Content {
		unmaskQuestions(inner)
	}
}

// bareBangs finds each "! ". Before a value, as in "when: ! exists(x)", that is
// an empty tag, of which the parser leaves no trace.
func bareBangs(text []byte) map[Pos]bool {
	bangs, cursor := map[Pos]bool{}, newCursor(text)
	for _, match := range bareBang.FindAllIndex(text, MaxProblems) {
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
		c.expanded += aliasValueCost + len(from.Value)
		if c.expanded > aliasBudget {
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
		node = Scalar(node.Text)
	}
	node.Pos = posOf(from)
	switch comment := from.LineComment; {
	case c.bangs[node.Pos]:
		c.reader.Errorf(node.Pos, "syntax", "YAML reads ! as a tag and drops it; quote this value")
	case from.Style&yaml.TaggedStyle != 0 && !strings.HasPrefix(from.Tag, "!!"):
		c.reader.Errorf(node.Pos, "syntax", "YAML reads %s as a tag and drops it; quote this value", from.Tag)
	case isPlain(from) && len(comment) > 1 && (isDigit(comment[1]) || comment[1] != ' ' && comment[1] != '#' && strings.Contains(from.Value, " ")):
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
