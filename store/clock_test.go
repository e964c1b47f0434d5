package store

import (
	"testing"
	"time"
)

func TestClockMovesOnlyAsFarAsAReadingProvesItWrong(t *testing.T) {
	const roundTrip = 2 * time.Second
	for name, test := range map[string]struct{ reading, want time.Duration }{
		"within the round trip": {reading: time.Second, want: 0},
		"ahead":                 {reading: time.Hour, want: time.Hour - roundTrip},
		"behind":                {reading: -time.Hour, want: -time.Hour},
	} {
		var c clock
		asked := time.Now()
		c.correct(asked, asked.Add(test.reading).Round(0), asked.Add(roundTrip))
		later := asked.Add(time.Minute)
		same(t, name, c.at(later).Sub(later).Round(time.Millisecond), test.want)
	}
}
