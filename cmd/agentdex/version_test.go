package main

import (
	"regexp"
	"runtime/debug"
	"testing"

	"github.com/agentdex-project/agentdex/internal/launch"
)

func TestVersionIsTheModulesOrElseTheCommit(t *testing.T) {
	commit := debug.BuildSetting{Key: "vcs.revision", Value: "0123456789abcdef0123456789abcdef01234567"}
	modified := debug.BuildSetting{Key: "vcs.modified", Value: "true"}
	unversioned := debug.Module{Version: "(devel)"}
	for want, info := range map[string]debug.BuildInfo{
		"1.2.3":                    {Main: debug.Module{Version: "v1.2.3"}, Settings: []debug.BuildSetting{commit}},
		"0.0.0-0123456789ab":       {Main: unversioned, Settings: []debug.BuildSetting{commit}},
		"0.0.0-0123456789ab+dirty": {Main: unversioned, Settings: []debug.BuildSetting{commit, modified}},
		"":                         {Main: unversioned},
	} {
		if got := recordedVersion(&info); got != want {
			t.Errorf("got %q, want %q", got, want)
		}
	}
}

func TestEveryBuildNamesItself(t *testing.T) {
	output := must(launch.Command(binary, "version").Output())(t)
	if !regexp.MustCompile(`^agentdex \d+\.\d+\.\d+(\S*[0-9a-f]{12})?(\+dirty)? \(`).Match(output) {
		t.Errorf("got %q", output)
	}
}
