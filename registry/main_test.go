package registry_test

import (
	"os"
	"testing"

	"agentdex/registry/registrytest"
)

func TestMain(m *testing.M) { os.Exit(registrytest.Main(m)) }
