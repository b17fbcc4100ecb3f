// Package upstream makes the catalogue's files from those that their authors publish.
package upstream

import (
	"bytes"
	"cmp"
	"compress/gzip"
	"context"
	"crypto/sha256"
	"errors"
	"fmt"
	"io"
	"net/http"
	"os"
	"path"
	"path/filepath"
	"strings"
	"time"

	"github.com/dustin/go-humanize"
	"github.com/hashicorp/go-retryablehttp"

	"github.com/linklab/linklab/internal/output"
	"github.com/linklab/linklab/registry/datasets/table"
)

const (
	// maxDownload is far above the size of any file of the catalogue.
	maxDownload = 256 << 20
	retries     = 3
	// patience is how long a server may stay silent.
	patience = 30 * time.Second
)

// Downloader fetches each address once.
type Downloader struct {
	// Mirror, unless it is empty, takes the place of "https:/" in all addresses.
	Mirror string
	Notef  func(format string, args ...any)

	firstWait time.Duration // between tries; for tests
	fetched   map[remote][]byte
}

// Make writes a file of the catalogue, such as "umls/train.txt", whole or not at all.
func (d *Downloader) Make(ctx context.Context, name, destination string) error {
	r, known := recipes[name]
	if !known {
		return fmt.Errorf("the catalogue has no file %s", name)
	}
	var files []table.File
	for _, from := range r.from {
		data, err := d.fetch(ctx, from)
		if err != nil {
			return fmt.Errorf("%w\nTo work offline, put the file at %s under the folder that LINKLAB_DATA names", err, name)
		}
		files = append(files, table.File{Path: path.Base(from.url), Data: data})
	}
	data, err := r.convert(ctx, files)
	if err != nil {
		return fmt.Errorf("making %s: %w", name, err)
	}
	if err := os.MkdirAll(filepath.Dir(destination), 0o777); err != nil {
		return err
	}
	return output.Write(destination, func(w io.Writer) error {
		if !strings.HasSuffix(name, ".gz") || strings.HasSuffix(r.from[0].url, ".gz") {
			_, err := w.Write(data)
			return err
		}
		packer := gzip.NewWriter(w)
		_, err := packer.Write(data)
		return errors.Join(err, packer.Close())
	})
}

func (d *Downloader) fetch(ctx context.Context, from remote) ([]byte, error) {
	if data, done := d.fetched[from]; done {
		return data, nil
	}
	url := from.url
	if d.Mirror != "" {
		url = strings.TrimSuffix(d.Mirror, "/") + strings.TrimPrefix(url, "https:/")
	}
	request, err := retryablehttp.NewRequestWithContext(ctx, http.MethodGet, url, nil)
	if err != nil {
		return nil, err
	}
	var data []byte
	// An error of the handler is retried too, so a broken or corrupted transfer starts again.
	request.SetResponseHandler(func(response *http.Response) (err error) {
		if response.StatusCode == http.StatusOK {
			data, err = d.receive(response, from)
		}
		return err
	})
	d.Notef("downloading %s", request.URL.Redacted())
	response, err := d.client().Do(request)
	if err != nil {
		return nil, fmt.Errorf("the download failed: %w", err)
	}
	defer response.Body.Close()
	if response.StatusCode != http.StatusOK {
		return nil, fmt.Errorf("the download of %s failed: %s", request.URL.Redacted(), response.Status)
	}
	if d.fetched == nil {
		d.fetched = map[remote][]byte{}
	}
	d.fetched[from] = data
	return data, nil
}

func (d *Downloader) client() *retryablehttp.Client {
	client := retryablehttp.NewClient()
	client.Logger = nil
	client.RetryMax = retries
	client.RetryWaitMin = cmp.Or(d.firstWait, 500*time.Millisecond)
	client.HTTPClient.Transport.(*http.Transport).ResponseHeaderTimeout = patience
	client.RequestLogHook = func(_ retryablehttp.Logger, _ *http.Request, attempt int) {
		if attempt > 0 {
			d.Notef("  trying again (%d of %d)", attempt, retries)
		}
	}
	return client
}

// receive reads a body, tells of its progress once a second, and checks its checksum.
func (d *Downloader) receive(response *http.Response, from remote) ([]byte, error) {
	watchdog := time.AfterFunc(patience, func() { _ = response.Body.Close() })
	defer watchdog.Stop()
	var data bytes.Buffer
	for told := time.Now(); data.Len() <= maxDownload; watchdog.Reset(patience) {
		if _, err := io.CopyN(&data, response.Body, 32<<10); errors.Is(err, io.EOF) {
			break
		} else if err != nil {
			return nil, err
		}
		if time.Since(told) > time.Second {
			told = time.Now()
			d.Notef("  %s", progress(data.Len(), response.ContentLength))
		}
	}
	if sum := fmt.Sprintf("%x", sha256.Sum256(data.Bytes())); sum != from.sha256 {
		return nil, fmt.Errorf("its SHA-256 checksum is %s, not %s", sum, from.sha256)
	}
	return data.Bytes(), nil
}

func progress(done int, total int64) string {
	if total <= 0 {
		return humanize.Bytes(uint64(done))
	}
	return humanize.Bytes(uint64(done)) + " of " + humanize.Bytes(uint64(total))
}
