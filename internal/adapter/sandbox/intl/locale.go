package intl

import (
	"maps"
	"slices"
	"strings"
)

type index struct {
	// CLDR is the version that the data was recorded from.
	CLDR string
	// Tags gives the locale whose files serve a tag.
	Tags map[string]string
}

// DataVersion is the release of CLDR that results follow.
func DataVersion() (string, error) {
	known, err := load[index]("index")
	if err != nil {
		return "", err
	}
	return known.CLDR, nil
}

// canonicalTag spells a tag of a language and a region as the data does.
func canonicalTag(tag string) string {
	if tag == "default" { // no language has this name, so scripts use it to ask for the default
		return "en-US"
	}
	language, region, hasRegion := strings.Cut(tag, "-")
	if !hasRegion {
		return strings.ToLower(language)
	}
	return strings.ToLower(language) + "-" + strings.ToUpper(region)
}

// localeOf gives the locale whose files serve the tag. The purpose is for the exception.
func localeOf(tag, purpose string) (string, error) {
	known, err := load[index]("index")
	if err != nil {
		return "", err
	}
	locale, ok := known.Tags[canonicalTag(tag)]
	if !ok {
		supported := slices.Sorted(maps.Keys(known.Tags))
		return "", rangeError("the locale %q is not supported for %s; use one of %s", tag, purpose, strings.Join(supported, ", "))
	}
	return locale, nil
}
