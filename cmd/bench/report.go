package main

import (
	"fmt"
	"os"
	"regexp"
	"strconv"
	"time"
)

const rowFormat = "%-44s %9s %9s %9s %7s  %s\n"

func printHeader() { fmt.Printf(rowFormat, "row", "a second", "p50", "p99", "RSS MB", "ratio") }

// printRow prints one measurement. pid is the process that did the work, or 0.
func printRow(name string, r result, pid int, note string) {
	rate, memory := "", ""
	if r.perSecond > 0 {
		rate = strconv.FormatFloat(r.perSecond, 'f', 0, 64)
	}
	if megabytes := residentMB(pid, "VmRSS"); megabytes > 0 {
		memory = strconv.Itoa(megabytes)
	}
	fmt.Printf(rowFormat, name, rate, milliseconds(r.p50), milliseconds(r.p99), memory, note)
}

func milliseconds(d time.Duration) string {
	if d == 0 {
		return ""
	}
	return fmt.Sprintf("%.2f ms", d.Seconds()*1000)
}

// atLeast words a ratio, with its target where it has one.
func atLeast(ratio, target float64, unit string) string {
	decimals := 3
	if ratio >= 10 {
		decimals = 0
	}
	return fmt.Sprintf("%.*f %s", decimals, ratio, unit) + verdict(target, ratio >= target, "at least")
}

// atMost words a figure that has an upper limit.
func atMost(figure, limit float64, unit string) string {
	return fmt.Sprintf("%.4g %s", figure, unit) + verdict(limit, figure <= limit, "at most")
}

func verdict(target float64, met bool, bound string) string {
	switch {
	case target == 0:
		return ""
	case met:
		return fmt.Sprintf(" (met: %s %g)", bound, target)
	default:
		return fmt.Sprintf(" (MISSED: %s %g)", bound, target)
	}
}

// residentMB reads a process's memory from Linux's /proc, and is 0 elsewhere.
func residentMB(pid int, field string) int {
	status, _ := os.ReadFile(fmt.Sprintf("/proc/%d/status", pid))
	match := regexp.MustCompile(field + `:\s+(\d+) kB`).FindSubmatch(status)
	if match == nil {
		return 0
	}
	kibibytes, _ := strconv.Atoi(string(match[1]))
	return kibibytes * 1024 / 1e6
}
