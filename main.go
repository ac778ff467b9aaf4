// Command apiserver_log_exporter turns kube-apiserver logs into Prometheus metrics.
package main

import (
	"cmp"
	"context"
	"fmt"
	"os"
	"os/signal"
	"slices"
	"syscall"
	"time"
	_ "time/tzdata" // The image has no zone files.

	"github.com/alecthomas/kingpin/v2"
	"github.com/prometheus/common/promslog"
	logflag "github.com/prometheus/common/promslog/flag"
	"github.com/prometheus/common/version"
	"github.com/prometheus/exporter-toolkit/web/kingpinflag"
	"golang.org/x/sync/errgroup"

	"apiserver_log_exporter/internal/cli"
	"apiserver_log_exporter/internal/oneshot"
	"apiserver_log_exporter/internal/pipeline"
	"apiserver_log_exporter/internal/report"
	"apiserver_log_exporter/internal/requests"
	"apiserver_log_exporter/internal/rules"
	"apiserver_log_exporter/internal/server"
)

const (
	program     = "apiserver_log_exporter"
	kubeletLogs = "/var/log/pods/kube-system_kube-apiserver-*/kube-apiserver/*.log"
)

// command runs with the settings that all commands share.
type command func(context.Context, pipeline.Config) error

func main() {
	if err := run(os.Args[1:]); err != nil {
		fmt.Fprintf(os.Stderr, "%s: %v\n", program, err)
		os.Exit(1)
	}
}

func run(args []string) error {
	version.Version = cmp.Or(version.Version, "devel") // Only release builds stamp one in.
	kingpin.EnableFileExpansion = false
	app := kingpin.New(program, "Turns kube-apiserver logs into Prometheus metrics: is it etcd, a webhook, one client or the apiserver?")
	app.Version(version.Print(program)).UsageWriter(os.Stdout).HelpFlag.Short('h')

	var config pipeline.Config
	cli.Zone(app.Flag("input.timezone", "Zone of clocks that carry none. An envelope's time wins.").Default("Local"), &config.Location)
	cli.GroupRegexp(app.Flag("input.source-regex", "Its first group, matched on the path, becomes a source label.").PlaceHolder("REGEX"), &config.SourceRegex)
	app.Flag("input.source-field", "Field or attribute of each line's wrapping, such as a cluster's name, that becomes a source label.").PlaceHolder("NAME").StringVar(&config.SourceField)
	cli.Positive(app.Flag("metrics.max-series", "Label sets per metric and source. Beyond it, open labels read __other__.").Default("1000"), &config.MaxSeries)
	app.Flag("audit.user-names", "Users that labels name: system for service accounts and other system: names, or all.").Default("system").EnumVar((*string)(&config.UserNames), "system", "all")
	app.Flag("rules.file", "YAML file with metrics of your own. SIGHUP reloads it.").PlaceHolder("FILE").StringVar(&config.RulesFile)
	cli.Diagnosis(app, &config.Diagnosis)
	var logConfig promslog.Config
	logflag.AddFlags(app, &logConfig)

	commands := map[string]command{
		"serve":       serveCommand(app, slices.Contains(args, "serve")),
		"analyze":     analyzeCommand(app),
		"backfill":    backfillCommand(app),
		"requests":    requestsCommand(app),
		"check-rules": checkRulesCommand(app),
	}
	if !slices.ContainsFunc(args, func(arg string) bool { return commands[arg] != nil }) {
		app.UsageTemplate(kingpin.LongHelpTemplate) // Or --help would hide the flags of serve.
	}
	name, err := app.Parse(args)
	if err = cmp.Or(err, config.Diagnosis.Check()); err != nil {
		return fmt.Errorf("%w; try --help", err)
	}
	config.Logger, config.Diagnosis.UserNames = promslog.New(&logConfig), config.UserNames

	ctx, stop := signal.NotifyContext(context.Background(), os.Interrupt, syscall.SIGTERM)
	defer stop()
	context.AfterFunc(ctx, stop) // A second signal ends the process at once.
	return commands[name](ctx, config)
}

func serveCommand(app *kingpin.Application, named bool) command {
	cmd := app.Command("serve", "Follow logs and serve metrics. This is the default command.").Default()
	var live pipeline.LiveConfig
	var inputs cli.Inputs
	web := server.Config{Web: kingpinflag.AddFlags(cmd, ":10143")}
	cmd.Flag("web.telemetry-path", "Path under which to serve metrics.").Default("/metrics").StringVar(&web.MetricsPath)
	enableReport := cmd.Flag("web.enable-report", "Serve a report on the last hour at /report. It quotes the log, with its names and addresses.").Bool()
	start := cmd.Flag("input.start", "Where to begin in files that are there at start and have no saved position: beginning or end.").Default("beginning").Enum("beginning", "end")
	cmd.Flag("input.journal-unit", "Follow the journal of a systemd unit. Repeatable.").PlaceHolder("UNIT").StringsVar(&inputs.JournalUnits)
	auditLog := cmd.Flag("input.audit-log", "An audit log to follow as well. Unlike a path, it does not replace the default path.").PlaceHolder("FILE").String()
	cmd.Flag("state.file", "File that keeps positions and metric values across restarts.").PlaceHolder("FILE").StringVar(&live.StateFile)
	cli.Duration(cmd.Flag("metrics.series-ttl", "Drop a series with open labels that has been idle this long. 0 is never.").Default("0"), &live.SeriesTTL)
	cli.Duration(cmd.Flag("metrics.new-series-hold", "Show a new series as 0 for this long, so that increase() sees its first event.").Default("0"), &live.NewSeriesHold)
	paths := cmd.Arg("path", "Files, quoted globs, or - for standard input. The default is "+kubeletLogs).Strings()

	return func(ctx context.Context, config pipeline.Config) error {
		inputs.Paths, inputs.StartAtEnd, inputs.StateFile = cli.Paths(*paths), *start == "end", live.StateFile
		if !named && cli.MistypedCommand(inputs.Paths) {
			return fmt.Errorf("%q is no command and no file; the commands are serve, analyze, requests, backfill and check-rules", inputs.Paths[0])
		}
		if len(inputs.Paths) == 0 && len(inputs.JournalUnits) == 0 {
			inputs.Paths = []string{kubeletLogs}
		}
		if *auditLog != "" {
			inputs.Paths = append(inputs.Paths, *auditLog)
		}
		config.Report = *enableReport
		live.Config, live.Inputs, live.StartAtEnd = config, inputs.Open, inputs.StartAtEnd
		return serve(ctx, live, web)
	}
}

func serve(ctx context.Context, config pipeline.LiveConfig, web server.Config) error {
	hangups := make(chan os.Signal, 1)
	signal.Notify(hangups, syscall.SIGHUP)
	config.Logger.Info("Starting "+program, "version", version.Info())
	live, err := pipeline.NewLive(config)
	if err != nil {
		return err
	}
	web.Metrics, web.Ready, web.Logger = live.Collector(), live.Ready, config.Logger
	if config.Report {
		web.Report = report.Handler(live.Report)
	}

	group, ctx := errgroup.WithContext(ctx)
	group.Go(func() error { return server.Run(ctx, web) })
	group.Go(func() error {
		live.Run(ctx)
		return nil
	})
	for {
		select {
		case <-hangups:
			if err := live.ReloadRules(); err != nil {
				config.Logger.Error("The rules were not reloaded", "err", err)
			} else {
				config.Logger.Info("Reloaded the rules")
			}
		case <-ctx.Done():
			return group.Wait()
		}
	}
}

func analyzeCommand(app *kingpin.Application) command {
	cmd := app.Command("analyze", "Read saved logs and print a report.")
	output := cmd.Flag("output", "One of text, json, html, prometheus.").Short('o').Default("text").Enum("text", "json", "html", "prometheus")
	return oneShotCommand(cmd, func(ctx context.Context, config oneshot.Config) error {
		return oneshot.Analyze(ctx, config, *output)
	})
}

func requestsCommand(app *kingpin.Application) command {
	cmd := app.Command("requests", "Read saved logs and list single requests, slowest first.")
	output := cmd.Flag("output", "One of text, json, csv.").Short('o').Default("text").Enum("text", "json", "csv")
	var filter requests.Filter
	var limit int
	cli.RequestFilter(cmd, &filter)
	cli.Positive(cmd.Flag("limit", "How many to list.").Default("50"), &limit)
	return oneShotCommand(cmd, func(ctx context.Context, config oneshot.Config) error {
		return oneshot.Requests(ctx, config, filter, limit, *output)
	})
}

func backfillCommand(app *kingpin.Application) command {
	cmd := app.Command("backfill", "Read saved logs and print OpenMetrics at their own times, for promtool.")
	var step time.Duration
	cli.Duration(cmd.Flag("step", "Interval between samples.").Default("15s"), &step)
	labels := cmd.Flag("label", "Label that a scrape would have added, such as instance. Repeatable.").PlaceHolder("NAME=VALUE").StringMap()
	return oneShotCommand(cmd, func(ctx context.Context, config oneshot.Config) error {
		return oneshot.Backfill(ctx, config, step, *labels)
	})
}

func oneShotCommand(cmd *kingpin.CmdClause, read func(context.Context, oneshot.Config) error) command {
	since := cmd.Flag("since", `Leave out what was logged before this: a time such as "2026-03-31 01:17", or a duration ago such as 2h.`).PlaceHolder("TIME").String()
	until := cmd.Flag("until", "Leave out what was logged after this.").PlaceHolder("TIME").String()
	paths := cmd.Arg("path", "Files, globs, directories, or - for standard input.").Required().Strings()

	return func(ctx context.Context, config pipeline.Config) (err error) {
		if config.Since, config.Until, err = cli.ParseWindow(*since, *until, config.Location, time.Now()); err != nil {
			return err
		}
		return read(ctx, oneshot.Config{Pipeline: config, Paths: cli.Paths(*paths), Stdin: os.Stdin, Stdout: os.Stdout, Stderr: os.Stderr})
	}
}

func checkRulesCommand(app *kingpin.Application) command {
	file := app.Command("check-rules", "Check a file meant for --rules.file.").Arg("file", "The rules file.").Required().String()
	return func(context.Context, pipeline.Config) error {
		set, err := rules.Load(*file)
		if err != nil {
			return fmt.Errorf("the rules cannot be used:\n%w", err)
		}
		_, err = fmt.Printf("%s: no mistakes, rules: %d\n", *file, len(set.Names()))
		return err
	}
}
