package atomicfile

import (
	"bytes"
	"encoding/json"
	"fmt"
	"testing"

	"github.com/jobmon/jobmon/schema"
)

func TestLongListsAreEncodedAsShortOnesAre(t *testing.T) {
	for _, length := range []int{0, 1, longList - 1, longList, 3 * longList} {
		job := schema.Merged{Identity: schema.Identity{JobName: "<\n  \"per_node\": [\n  ]"}}
		for i := range length {
			host := fmt.Sprint("n&", i)
			job.GPUs = append(job.GPUs, schema.GPUSummary{Hostname: host, XIDs: []uint64{1, 2}})
			job.PerNode, job.NodesMissing = append(job.PerNode, schema.MergedNode{Hostname: host}), append(job.NodesMissing, host)
		}
		for _, document := range []any{job, &job, job.PerNode, (*schema.Merged)(nil)} {
			var got, want bytes.Buffer
			plain := json.NewEncoder(&want)
			plain.SetEscapeHTML(false)
			plain.SetIndent("", "  ")
			if err := Encode(&got, document); err != nil || plain.Encode(document) != nil || got.String() != want.String() {
				t.Fatalf("a %T with lists of %d: %v\n%.2000s", document, length, err, got.String())
			}
		}
		if len(job.PerNode) != length {
			t.Errorf("the document now has %d of its %d nodes", len(job.PerNode), length)
		}
	}
}
