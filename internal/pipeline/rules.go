package pipeline

import (
	"errors"
	"fmt"

	"apiserver_log_exporter/internal/rules"
	"apiserver_log_exporter/parser"
)

func (p *Pipeline) setRules(set *rules.Set) {
	p.rules, set.UserNames = set, p.config.UserNames
	p.logLosses(p.collector.SetCustom(set.Metrics(), set.Names()))
}

// applyRules lets scrapes in meanwhile: a user's regular expression can take
// seconds over one long record.
func (p *Pipeline) applyRules(r *parser.Record, s *source) {
	if !p.serving {
		p.rules.Apply(r, ruleSink{s})
		return
	}
	p.collector.Unlocked(func() { p.rules.Apply(r, ruleSink{s}) })
}

// ruleSink carries what the rules find to a source's metrics.
type ruleSink struct{ *source }

func (s ruleSink) Matched(rule int) {
	s.pipeline.count("rule_matches_total", s.pipeline.rules.Names()[rule])
}
func (s ruleSink) Failed(rule int) {
	s.pipeline.count("rule_errors_total", s.pipeline.rules.Names()[rule])
}

func (s ruleSink) Observe(rule int, value float64, labels [][]byte) {
	s.pipeline.collector.Update(func() { s.Source.Observe(rule, value, labels) })
}

// ReloadRules reads the rules file again. After an error the old rules go on.
func (l *Live) ReloadRules() error {
	if l.config.RulesFile == "" {
		return errors.New("there is no --rules.file")
	}
	set, err := rules.Load(l.config.RulesFile)
	l.inputs.Do(func() {
		if err != nil {
			l.collector.Update(func() { l.collector.Set("rules_last_reload_successful", 0) })
			return
		}
		// After a crash, the new rules must not be given what the old ones have read.
		l.saveNow()
		l.collector.Update(func() {
			l.setRules(set)
			l.collector.Set("rules_last_reload_successful", 1)
		})
		l.saveNow()
	})
	if err != nil {
		return fmt.Errorf("the old rules are still running: %w", err)
	}
	return nil
}
