// Package cli has the kinds of flag and argument that kingpin lacks. Each
// refuses a bad value with a message that says what a good one looks like.
package cli

import (
	"cmp"
	"errors"
	"fmt"
	"os"
	"regexp"
	"strconv"
	"strings"
	"time"

	"github.com/alecthomas/kingpin/v2"
	"github.com/prometheus/common/model"
)

// value is a kingpin.Value that parses into target.
type value[T any] struct {
	name   string
	target *T
	parse  func(string) (T, error)
}

func (v value[T]) String() string { return fmt.Sprint(*v.target) }

func (v value[T]) Set(text string) (err error) {
	if *v.target, err = v.parse(text); err != nil {
		return fmt.Errorf("--%s=%s: %w", v.name, text, err)
	}
	return nil
}

func bind[T any](flag *kingpin.FlagClause, target *T, parse func(string) (T, error)) {
	flag.SetValue(value[T]{flag.Model().Name, target, parse})
}

// Duration takes Go's syntax and Prometheus's, which has days.
func Duration(flag *kingpin.FlagClause, target *time.Duration) {
	bind(flag, target, parseDuration)
}

func parseDuration(text string) (time.Duration, error) {
	if d, err := model.ParseDuration(text); err == nil {
		return time.Duration(d), nil
	}
	if d, err := time.ParseDuration(text); err == nil && d >= 0 {
		return d, nil
	}
	return 0, errors.New("want a duration such as 30s, 5m or 7d")
}

// Positive takes a whole number from 1.
func Positive(flag *kingpin.FlagClause, target *int) {
	bind(flag, target, func(text string) (int, error) {
		if n, err := strconv.Atoi(text); err == nil && n > 0 {
			return n, nil
		}
		return 0, errors.New("want a whole number of 1 or more")
	})
}

// Zone takes the name of a time zone.
func Zone(flag *kingpin.FlagClause, target **time.Location) {
	bind(flag, target, func(text string) (*time.Location, error) {
		location, err := time.LoadLocation(text)
		if err != nil {
			return nil, errors.New("want Local, UTC or a name such as Europe/Berlin")
		}
		return location, nil
	})
}

// GroupRegexp takes a regular expression with a group, or nothing.
func GroupRegexp(flag *kingpin.FlagClause, target **regexp.Regexp) {
	bind(flag, target, func(text string) (*regexp.Regexp, error) {
		pattern, err := regexp.Compile(text)
		switch {
		case err != nil || text == "":
			return nil, err
		case pattern.NumSubexp() == 0:
			return nil, errors.New("put parentheses around the part that names the source")
		}
		return pattern, nil
	})
}

// Paths undoes kingpin's habit of handing over "-" as an empty string.
func Paths(args []string) []string {
	paths := make([]string, len(args))
	for i, arg := range args {
		paths[i] = cmp.Or(arg, "-")
	}
	return paths
}

// MistypedCommand reports whether what kingpin took for the first PATH of the
// default command is a bare word that names no file.
func MistypedCommand(paths []string) bool {
	if len(paths) == 0 || paths[0] == "-" || strings.ContainsAny(paths[0], `./\*?[`) {
		return false
	}
	_, err := os.Lstat(paths[0])
	return err != nil
}
