package series_test

import (
	"context"
	"fmt"
	"log"
	"os"
	"time"

	"github.com/jobmon/jobmon/manifest"
	"github.com/jobmon/jobmon/series"
)

// This job's second node was killed after ten seconds. Follow would print the
// same lines while it ran.
func Example() {
	dir := os.DirFS("testdata")
	job, err := manifest.Read(dir, manifest.Name("42"))
	if err != nil {
		log.Fatal(err)
	}
	options := series.Options{Bucket: 10 * time.Second, Trouble: func(err error) { log.Print(err) }}
	for bucket := range series.Read(context.Background(), dir, job, options) {
		if bucket.CPUPctSum != nil {
			fmt.Printf("%.0f: %.1f CPUs busy on %d of %d nodes; silent: %v\n",
				bucket.T, *bucket.CPUPctSum/100, bucket.NodesReporting, bucket.NodesExpected, bucket.HostsSilent)
		}
	}
	// Output:
	// 1772442010: 7.0 CPUs busy on 2 of 2 nodes; silent: []
	// 1772442020: 3.8 CPUs busy on 1 of 2 nodes; silent: [n2]
}
