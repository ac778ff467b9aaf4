package cli

import (
	"strings"
	"testing"
	"time"
)

func TestParseTime(t *testing.T) {
	zone := time.FixedZone("", 2*3600)
	now := time.Date(2026, 4, 2, 12, 0, 0, 0, time.UTC)
	for value, want := range map[string]string{
		"":                          "0001-01-01T00:00:00Z",
		"2026-03-31T01:17:05Z":      "2026-03-31T01:17:05Z",
		"2026-03-31t01:17:05.25z":   "2026-03-31T01:17:05.25Z",
		"2026-03-31T01:17:05-07:00": "2026-03-31T08:17:05Z",
		"2026-03-31 01:17:05 +0100": "2026-03-31T00:17:05Z",
		"2026-03-31T01:17Z":         "2026-03-31T01:17:00Z",
		"2026-03-31T01:17:05":       "2026-03-30T23:17:05Z",
		"2026-03-31 01:17:05":       "2026-03-30T23:17:05Z",
		" 2026-03-31 01:17 ":        "2026-03-30T23:17:00Z",
		"2026-03-31":                "2026-03-30T22:00:00Z",
		"2h":                        "2026-04-02T10:00:00Z",
		"1.5h":                      "2026-04-02T10:30:00Z",
		"1d12h":                     "2026-04-01T00:00:00Z",
	} {
		if got, err := ParseTime(value, zone, now); err != nil || got.UTC().Format(time.RFC3339Nano) != want {
			t.Errorf("%q gave %s, %v, want %s", value, got.UTC(), err, want)
		}
	}
	for _, value := range []string{"yesterday", "01:17", "2026-02-30", "2026-03-31 25:00", "-2h", "2", "31/03/2026"} {
		if got, err := ParseTime(value, zone, now); err == nil || !strings.Contains(err.Error(), value) {
			t.Errorf("%q gave %s, %v", value, got, err)
		}
	}
}

func TestParseWindow(t *testing.T) {
	now := time.Now()
	if since, until, err := ParseWindow("2h", "", time.UTC, now); err != nil || now.Sub(since) != 2*time.Hour || !until.IsZero() {
		t.Errorf("got %s, %s, %v", since, until, err)
	}
	for want, values := range map[string][2]string{
		"--since: ":         {"x", "1h"},
		"--until: ":         {"1h", "x"},
		"--until is before": {"1h", "2h"},
	} {
		if _, _, err := ParseWindow(values[0], values[1], time.UTC, now); err == nil || !strings.HasPrefix(err.Error(), want) {
			t.Errorf("%q gave %v, want %s", values, err, want)
		}
	}
}
