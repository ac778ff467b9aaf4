package rules

import (
	"fmt"
	"os"
	"regexp"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
	"golang.org/x/text/encoding"
	"golang.org/x/text/encoding/unicode"

	"apiserver_log_exporter/collector"
	"apiserver_log_exporter/test/testenv"
)

const header = "version: 1\nrules:\n"

var examplePath = testenv.Path("deploy", "examples", "rules.yaml")

func mustParse(t testing.TB, content string) *Set {
	t.Helper()
	set, err := parse("rules.yaml", []byte(content))
	testenv.Must(t, err)
	return set
}

func read(t testing.TB, path string) string {
	t.Helper()
	content, err := os.ReadFile(path)
	testenv.Must(t, err)
	return string(content)
}

// numbered repeats format, which has one %d, with the numbers from 1 to n.
func numbered(format string, n int) string {
	var text strings.Builder
	for i := range n {
		fmt.Fprintf(&text, format, i+1)
	}
	return text.String()
}

func TestMetricsAreAsDeclared(t *testing.T) {
	set := mustParse(t, "---\n"+header+`
- {name: a_total, type: counter, match: &shared {level: error}}
- name: b_seconds
  type: histogram
  help: |
    How long.
  match: *shared
  labels: {z: {field: z}, a: {record: file}}
  value: {field: took}
  buckets: [-1, 250ms, 1, 1m]
---
`)
	want := []collector.Custom{
		{Name: "a_total", Type: "counter", Help: defaultHelp},
		{Name: "b_seconds", Type: "histogram", Help: "How long.", Labels: []string{"a", "z"}, Buckets: []float64{-1, 0.25, 1, 60}},
	}
	if diff := cmp.Diff(want, set.Metrics()); diff != "" {
		t.Error(diff)
	}
	if diff := cmp.Diff([]string{"a_total", "b_seconds"}, set.Names()); diff != "" {
		t.Error(diff)
	}
}

// Each line of the fixture that ends in "# !" has one mistake, and no other has.
func TestEveryMistakeIsNamedWithItsLine(t *testing.T) {
	const path = "testdata/mistakes.yaml"
	_, err := Load(path)
	if err == nil {
		t.Fatal("the file was accepted")
	}
	var want []string
	for i, line := range strings.Split(read(t, path), "\n") {
		if strings.HasSuffix(line, "# !") {
			want = append(want, fmt.Sprintf("%s:%d:", path, i+1))
		}
	}
	if diff := cmp.Diff(want, regexp.MustCompile(`(?m)^\S+`).FindAllString(err.Error(), -1)); diff != "" {
		t.Error(diff)
	}
	testenv.Golden(t, "testdata/mistakes.golden", []byte(err.Error()+"\n"))
}

func TestFilesWithOneMistake(t *testing.T) {
	const rule = header + "- name: a\n  type: histogram\n  value: {field: a}\n"
	bomb := "version: 1\na0: &a0 [x, x]\n"
	for i := range 60 {
		bomb += fmt.Sprintf("a%d: &a%[1]d [*a%d, *a%[2]d]\n", i+1, i)
	}
	for name, test := range map[string]struct{ content, want string }{
		"empty":           {"# nothing\n", ":1: the file is empty"},
		"a list":          {"- name: a\n", ":1: this is not a rules file"},
		"no version":      {"rules: []\n", ":1: the version is missing"},
		"odd version":     {"rules: []\nversion: v1\n", `:2: "v1" is not a version`},
		"newer version":   {"version: 2\nfuture: {}\n", ":1: version 2 is newer"},
		"no rules":        {"version: 1\n", `:1: the key "rules" is missing`},
		"rules no list":   {header + "  name: a\n", ":3: rules must be a list"},
		"second document": {header + "---\n" + header, ":3: another YAML document"},
		"tab":             {header + "\t- name: a\n", ":3: invalid YAML"},
		"double quotes":   {header + `- match: {message: "\d"}`, ":3: invalid YAML: found unknown escape character; put patterns in single quotes"},
		"unknown anchor":  {header + "- match: *gone\n", ":3: invalid YAML: unknown anchor"},
		"no-break space":  {"version:\u00a01\nrules: []\n", "the no-break space on line 1"},
		"Latin-1":         {header + "# caf\xe9\n", ":3: the byte 0xe9 is not text"},
		"gzip":            {"\x1f\x8b\x08\x00", ":1: the byte 0x1f is not text"},
		"alias of itself": {"version: 1\nrules: &a [*a]\n", ":2: this is nested too deeply"},
		"alias bomb":      {bomb, "with its aliases written out"},
		"too large":       {header + strings.Repeat("#", maxFileBytes), ":1: the file is larger than 1 MiB"},
		"many rules":      {header + numbered("- {name: a%d_total, type: counter, match: {}}\n", maxRules+1), ":203: there are 201 rules"},
		"many labels":     {rule + "  match: {}\n  buckets: [1]\n  labels:\n" + numbered("    a%d: {field: a}\n", maxLabels+1), ":19: the rule has 11 labels"},
		"many buckets":    {rule + "  match: {}\n  buckets:\n" + numbered("  - %d\n", maxBuckets+1), ":58: the rule has 51 buckets"},
		"many fields":     {rule + "  buckets: [1]\n  match:\n    fields:\n" + numbered("      a%d: ''\n", maxFields+1), ":29: the rule matches 21 fields"},
		"long name":       {header + "- {type: counter, match: {}, name: " + strings.Repeat("a", maxNameBytes+1) + "}", ":3: the name has 201 bytes"},
		"long pattern":    {rule + "  buckets: [1]\n  match: {message: " + strings.Repeat("a", maxPatternBytes+1) + "}", ":7: the pattern has 4097 bytes"},
		"large pattern":   {rule + "  buckets: [1]\n  match: {message: '" + strings.Repeat(".{1000}", 101) + "'}", ":7: the patterns up to here are too large"},
	} {
		t.Run(name, func(t *testing.T) {
			_, err := parse("rules.yaml", []byte(test.content))
			if err == nil || !strings.Contains(err.Error(), test.want) || strings.Contains(err.Error(), "\n") {
				t.Errorf("got %v, want one line with %q", err, test.want)
			}
		})
	}
}

func TestLimitsThemselvesAreAllowed(t *testing.T) {
	rule := "- {name: a%d, type: histogram, value: {field: a}, buckets: [" + numbered("%d,", maxBuckets) +
		"], labels: {" + numbered("a%d: {field: a},", maxLabels) + "}, match: {fields: {" + numbered("a%d: x,", maxFields) + "}}}\n"
	for _, count := range []int{0, maxRules} {
		if got := len(mustParse(t, header+numbered(rule, count)).Names()); got != count {
			t.Errorf("got %d rules, want %d", got, count)
		}
	}
}

func TestEncodingsAndLineEndsLoadTheSame(t *testing.T) {
	good := strings.Replace(read(t, examplePath), "help: ", "help: µ ", 1)
	bad := read(t, "testdata/mistakes.yaml")
	_, wantErr := parse("rules.yaml", []byte(bad))
	for name, codec := range map[string]encoding.Encoding{
		"UTF-8":         encoding.Nop,
		"UTF-8, BOM":    unicode.UTF8BOM,
		"UTF-16LE, BOM": unicode.UTF16(unicode.LittleEndian, unicode.UseBOM),
		"UTF-16BE, BOM": unicode.UTF16(unicode.BigEndian, unicode.UseBOM),
	} {
		t.Run(name, func(t *testing.T) {
			save := func(text string) string {
				saved, err := codec.NewEncoder().String(strings.ReplaceAll(text, "\n", "\r\n"))
				testenv.Must(t, err)
				return saved
			}
			if diff := cmp.Diff(mustParse(t, good).Metrics(), mustParse(t, save(good)).Metrics()); diff != "" {
				t.Error(diff)
			}
			if _, err := parse("rules.yaml", []byte(save(bad))); fmt.Sprint(err) != wantErr.Error() {
				t.Error(cmp.Diff(wantErr.Error(), fmt.Sprint(err)))
			}
		})
	}
}

func TestUnreadableFileIsNamed(t *testing.T) {
	for _, path := range []string{"testdata/missing.yaml", "testdata"} {
		if _, err := Load(path); err == nil || !strings.Contains(err.Error(), path) {
			t.Errorf("Load(%q) = %v", path, err)
		}
	}
}

func FuzzParse(f *testing.F) {
	f.Add(read(f, examplePath))
	f.Add(read(f, "testdata/mistakes.yaml"))
	located := regexp.MustCompile(`^(rules\.yaml:[1-9]\d*: .+\n)+$`)
	f.Fuzz(func(t *testing.T, content string) {
		set, err := parse("rules.yaml", []byte(content))
		if err == nil {
			apply(set, "E0612 09:41:07.031250       1 a.go:1] \"HTTP\" verb=\"GET\"\n")
		} else if !located.MatchString(err.Error() + "\n") {
			t.Errorf("a mistake has no line: %q", err)
		}
	})
}

// The pipeline looks up the name of a rule at each of its matches.
func TestNamesAllocatesNothing(t *testing.T) {
	set := mustParse(t, header+"- {name: a_total, type: counter, match: {}}")
	var names []string
	if allocations := testing.AllocsPerRun(10, func() { names = set.Names() }); allocations != 0 || len(names) != 1 {
		t.Errorf("%v allocations for %q", allocations, names)
	}
}
