package examples_test

import (
	"testing"

	"github.com/callflow/callflow/sim"
)

func TestScenarios(t *testing.T) { sim.Test(t, ".") }
