// Package bucket reads s3://BUCKET/PREFIX as a directory. It writes nothing.
//
// Credentials, region and endpoint come from the standard AWS variables and files.
package bucket

import (
	"context"
	"errors"
	"io/fs"
	"path"
	"slices"
	"strings"
	"sync"
	"time"

	"github.com/aws/aws-sdk-go-v2/aws"
	awshttp "github.com/aws/aws-sdk-go-v2/aws/transport/http"
	"github.com/aws/aws-sdk-go-v2/config"
	"github.com/aws/aws-sdk-go-v2/service/s3"
	"github.com/aws/smithy-go/logging"
	lru "github.com/hashicorp/golang-lru/v2"
)

// Scheme begins the path of an object.
const Scheme = "s3://"

const (
	// AtOnce is how many jobs are worth reading side by side, since each request waits for the network.
	AtOnce         = 16
	requestTimeout = 30 * time.Second
	// A reader looks for several names before it opens one, and again for each node. An answer is used for this long.
	answerLasts = time.Second
	mostAnswers = 10_000
	mostBlocks  = 256
)

// Is reports whether a path is in object storage.
func Is(path string) bool { return strings.HasPrefix(path, Scheme) }

type client struct {
	api     *s3.Client
	answers *lru.Cache[object, answer]
	blocks  *lru.Cache[blockKey, []byte]
}

type object struct{ bucket, key string }

// answer says whether an object existed at some time.
type answer struct {
	info *info // nil if it did not
	at   time.Time
}

// shared keeps its connections and credentials for the life of the process.
var shared = sync.OnceValues(connect) //nolint:gochecknoglobals // a cache

func connect() (*client, error) {
	ctx := context.Background()
	settings, err := config.LoadDefaultConfig(ctx, config.WithDefaultRegion("us-east-1"), config.WithLogger(logging.Nop{}),
		config.WithHTTPClient(awshttp.NewBuildableClient().WithTimeout(requestTimeout)))
	if err != nil {
		return nil, explainSettings(err)
	}
	if _, err := settings.Credentials.Retrieve(ctx); err != nil {
		return nil, errNoCredentials
	}
	c := &client{api: s3.NewFromConfig(settings, func(o *s3.Options) {
		o.UsePathStyle = o.BaseEndpoint != nil // a site's own server seldom has a host name for each bucket
		o.ResponseChecksumValidation = aws.ResponseChecksumValidationWhenRequired
	})}
	c.answers, _ = lru.New[object, answer](mostAnswers) // it fails only for a size under 1
	c.blocks, _ = lru.New[blockKey, []byte](mostBlocks)
	return c, nil
}

// FS is the objects below a path, such as s3://jobs/2026.
type FS string

// at calls do for a name, and words its error.
func at[T any](f FS, op, name string, do func(*client, object) (T, error)) (result T, err error) {
	bucket, prefix, _ := strings.Cut(strings.TrimPrefix(string(f), Scheme), "/")
	var c *client
	if bucket == "" {
		err = errors.New("it names no bucket; write s3://BUCKET/PREFIX")
	} else if c, err = shared(); err == nil {
		result, err = do(c, object{bucket, path.Join("/", prefix, name)[1:]})
	}
	if err != nil {
		err = &fs.PathError{Op: op, Path: name, Err: err}
	}
	return result, err
}

// Open opens an object, or "." for the directory. A file can be sought in, and fetches only what is read.
func (f FS) Open(name string) (fs.File, error) {
	if name == "." {
		return &directory{fsys: f}, nil
	}
	return at(f, "open", name, (*client).open)
}

// Stat is for an object. Its Sys is the ETag.
func (f FS) Stat(name string) (fs.FileInfo, error) { return at(f, "stat", name, (*client).stat) }

// Check returns what the path itself is, an object or a prefix. Unlike Stat it can say why there is neither.
func (f FS) Check() (fs.FileInfo, error) {
	return at(f, "stat", ".", func(c *client, o object) (fs.FileInfo, error) {
		found, err := c.api.ListObjectsV2(context.Background(), &s3.ListObjectsV2Input{Bucket: &o.bucket, Prefix: new(o.asPrefix()), Delimiter: new("/"), MaxKeys: new(int32(1))})
		switch {
		case err != nil:
			return nil, explain(err)
		case o.key == "" || len(found.Contents)+len(found.CommonPrefixes) > 0:
			return &info{name: path.Base(o.key), isDir: true}, nil
		}
		return c.stat(o)
	})
}

// ReadDir lists the objects and prefixes directly below name.
func (f FS) ReadDir(name string) ([]fs.DirEntry, error) {
	return at(f, "readdir", name, (*client).list)
}

func (o object) asPrefix() string { return strings.TrimPrefix(o.key+"/", "/") }

func (c *client) list(o object) (entries []fs.DirEntry, err error) {
	prefix := o.asPrefix()
	for pages := s3.NewListObjectsV2Paginator(c.api, &s3.ListObjectsV2Input{Bucket: &o.bucket, Prefix: &prefix, Delimiter: new("/")}); pages.HasMorePages(); {
		page, err := pages.NextPage(context.Background())
		if err != nil {
			return nil, explain(err)
		}
		for _, below := range page.CommonPrefixes {
			entries = append(entries, fs.FileInfoToDirEntry(&info{name: strings.TrimSuffix(strings.TrimPrefix(aws.ToString(below.Prefix), prefix), "/"), isDir: true}))
		}
		for _, found := range page.Contents {
			key := aws.ToString(found.Key)
			about := newInfo(strings.TrimPrefix(key, prefix), aws.ToInt64(found.Size), found.LastModified, found.ETag)
			c.answers.Add(object{o.bucket, key}, answer{about, time.Now()})
			entries = append(entries, fs.FileInfoToDirEntry(about))
		}
	}
	// A key may be any text, such as the prefix itself, which some tools store to stand for a directory.
	entries = slices.DeleteFunc(entries, func(e fs.DirEntry) bool {
		return !fs.ValidPath(e.Name()) || e.Name() == "." || strings.Contains(e.Name(), "/")
	})
	slices.SortFunc(entries, func(a, b fs.DirEntry) int { return strings.Compare(a.Name(), b.Name()) })
	return entries, nil
}

func (c *client) stat(o object) (fs.FileInfo, error) {
	about, err := c.lookUp(o, func() (*info, error) {
		head, err := c.api.HeadObject(context.Background(), &s3.HeadObjectInput{Bucket: &o.bucket, Key: &o.key})
		if err != nil {
			return nil, explain(err)
		}
		return newInfo(path.Base(o.key), aws.ToInt64(head.ContentLength), head.LastModified, head.ETag), nil
	})
	if err != nil {
		return nil, err
	}
	return about, nil
}

// lookUp asks, unless it has a recent answer.
func (c *client) lookUp(o object, ask func() (*info, error)) (*info, error) {
	known, _ := c.answers.Get(o)
	if time.Since(known.at) > answerLasts {
		about, err := ask()
		if err != nil && !errors.Is(err, fs.ErrNotExist) {
			return nil, err
		}
		known = answer{about, time.Now()}
		c.answers.Add(o, known)
	}
	if known.info == nil {
		return nil, notFound{}
	}
	return known.info, nil
}
