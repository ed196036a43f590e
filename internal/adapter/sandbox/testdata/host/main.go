// Host runs one piece of code, and prints what comes of it.
package main

import (
	"context"
	"fmt"

	"github.com/callflow/callflow/internal/adapter/sandbox"
	_ "github.com/callflow/callflow/internal/adapter/sandbox/testdata/host/config"
)

func main() {
	fmt.Println(sandbox.Run(context.Background(), &sandbox.Job{Code: "return [6 * 7, new Date(0).getHours()]"}))
}
