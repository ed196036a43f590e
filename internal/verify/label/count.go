package label

import "fmt"

// Count returns a number of things whose plural ends in s, such as "1 edge" or "2 edges".
func Count(number int, thing string) string {
	if number != 1 {
		thing += "s"
	}
	return fmt.Sprintf("%d %s", number, thing)
}
