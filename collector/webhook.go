package collector

import (
	"apiserver_log_exporter/collector/internal/series"
	"apiserver_log_exporter/parser"
)

const webhooks section = "Webhooks"

var (
	policy      = closed("policy", "open", "closed")
	callFailure = closed("reason", "canceled", "service_not_found", "no_endpoints", "dns", "connection_refused", "timeout",
		"certificate", "tls", "network", "bad_response", "http_status", "configuration", "other")
)

var (
	webhookFailures = webhooks.counter("webhook_failures_total",
		"Failed calls of admission webhooks. The reason canceled means that the caller left.", webhook, policy, callFailure)
	webhookLastFailure = webhooks.gauge("webhook_last_failure_timestamp_seconds",
		"Log time of the latest failed call that was not canceled.", webhook, policy)
	webhookDenials = webhooks.counter("webhook_denials_total",
		"Requests that a validating webhook refused. Refusals by mutating webhooks are not logged.", webhook)
	webhookDuration = webhooks.histogram("webhook_duration_seconds",
		"Duration of calls of admission webhooks."+onlySlow, requestBuckets, webhook, phase)
	webhookLastSlow = webhooks.gauge("webhook_last_slow_call_timestamp_seconds",
		"Log time of the latest slow call.", webhook, phase)
	conversionFailures = webhooks.counter("conversion_failures_total",
		"Failed calls of conversion webhooks.", group, open("kind"), callFailure)
	conversionLastFailure = webhooks.gauge("conversion_last_failure_timestamp_seconds",
		"Log time of the latest failed conversion that was not canceled.", group, open("kind"))
)

func (s *Source) webhookEvent(r *parser.Record, event parser.Event) {
	switch e := event.(type) {
	case *parser.WebhookFailure:
		s.count(webhookFailures, e.Webhook, []byte(e.Policy), []byte(e.Reason))
		if e.Reason != "canceled" {
			s.stamp(r, webhookLastFailure, e.Webhook, []byte(e.Policy))
		}
	case *parser.WebhookDenial:
		s.count(webhookDenials, e.Webhook)
	case *parser.ConversionFailure:
		s.count(conversionFailures, e.Group, e.Kind, []byte(e.Reason))
		if e.Reason != "canceled" {
			s.stamp(r, conversionLastFailure, e.Group, e.Kind)
		}
	}
}

func (s *Source) webhookCalls(r *parser.Record, t *parser.Trace) {
	for _, call := range t.Webhooks {
		key := series.KeyOf(call.Webhook, []byte(call.Phase))
		s.tables[webhookDuration].At(key).Histogram.Observe(seconds(call.Duration))
		s.stampAt(r, webhookLastSlow, key)
	}
}
