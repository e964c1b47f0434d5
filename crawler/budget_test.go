package crawler_test

import (
	"testing"
	"testing/synctest"

	"github.com/agentdex-project/agentdex/card"
	"github.com/agentdex-project/agentdex/crawler"
)

func TestHeavyWorkTakesTurnsAndHoldsUpNoLightWork(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		budget, begun := crawler.NewBudget(1, 12<<20), make(chan string, 4)
		begin := func(name string, sizes ...int) (end func()) {
			task, end := budget.Begin(t.Context())
			go func() {
				for _, size := range sizes {
					if err := crawler.Reserve(task, size); err != nil {
						t.Error(err)
					}
				}
				begun <- name
			}()
			synctest.Wait()
			return end
		}
		// Each is more than the whole budget, and the second reservation replaces the first.
		endFirst := begin("first", card.MaxBytes, card.MaxBytes)
		begin("second", card.MaxBytes)
		begin("light", 4000)
		endFirst()
		if got := <-begun + " " + <-begun + " " + <-begun; got != "first light second" {
			t.Errorf("the order is %s", got)
		}
	})
}
