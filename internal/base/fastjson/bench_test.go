package fastjson_test

import (
	"encoding/json"
	"testing"
	"time"

	"github.com/jobmon/jobmon/internal/base/fastjson"
	"github.com/jobmon/jobmon/schema"
	"github.com/jobmon/jobmon/tests/synth"
)

func BenchmarkSamples(b *testing.B) {
	var lines [][]byte
	var size int64
	for record := range (synth.Job{CPUs: 48, WholeNode: true, Duration: 10 * time.Minute}).Records(0) {
		if _, ok := record.(*schema.Sample); ok {
			line, _ := json.Marshal(record)
			lines, size = append(lines, line), size+int64(len(line))
		}
	}
	for name, decode := range map[string]func([]byte, any) error{
		"encoding/json": json.Unmarshal,
		"quickjson": func(text []byte, into any) error {
			_, err := fastjson.UnmarshalShared(text, into)
			return err
		},
	} {
		b.Run(name, func(b *testing.B) {
			b.SetBytes(size)
			for b.Loop() {
				for _, line := range lines {
					if err := decode(line, new(schema.Sample)); err != nil {
						b.Fatal(err)
					}
				}
			}
		})
	}
}
