package document

import "strings"

// ListIn returns the list that a variable's text holds as JSON, or nil.
func ListIn(text string) *Node {
	if !strings.HasPrefix(strings.TrimSpace(text), "[") {
		return nil
	}
	list, _ := ParseJSON([]byte(text)) // what does not parse is no list
	return list
}

// ItemsIn returns the items of a variable, but for nulls. Text that is no list
// is one item, as a path gives it when one item matches.
func ItemsIn(text string) (items []string) {
	list := ListIn(text)
	if list == nil && text != "" {
		return []string{text}
	}
	if list == nil {
		return nil
	}
	for _, item := range list.Items {
		if item.Kind != Null {
			items = append(items, item.String())
		}
	}
	return items
}
