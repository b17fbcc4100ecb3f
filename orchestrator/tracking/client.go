package tracking

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"net"
	"net/http"
	"net/url"
	"slices"
	"strings"
	"sync/atomic"
	"syscall"
	"time"

	"github.com/hashicorp/go-retryablehttp"
)

// client makes calls to MLflow's REST API.
type client struct {
	address   string
	user      *url.Userinfo
	token     string
	workspace string
	// timeout bounds one attempt at a call.
	timeout time.Duration
	http    *retryablehttp.Client
	// answered counts the calls that have succeeded.
	answered atomic.Int64
}

// refusal is an answer other than success.
type refusal struct {
	status  int
	Code    string `json:"error_code"`
	Message string `json:"message"`
}

func (r *refusal) Error() string {
	text := fmt.Sprintf("the server answered %d %s", r.status, http.StatusText(r.status))
	if r.Message != "" {
		text += fmt.Sprintf(": %.300q", r.Message)
	}
	if r.status == http.StatusUnauthorized {
		text += " (set MLFLOW_TRACKING_TOKEN, or MLFLOW_TRACKING_USERNAME and MLFLOW_TRACKING_PASSWORD)"
	}
	return text
}

func refusedWith(err error, code string) bool {
	r, ok := errors.AsType[*refusal](err)
	return ok && r.Code == code
}

const apiPath = "/api/2.0/"

func (c *client) get(ctx context.Context, call string, query url.Values, reply any) error {
	return c.do(ctx, http.MethodGet, c.address+apiPath+"mlflow/"+call+"?"+query.Encode(), nil, reply)
}

func (c *client) post(ctx context.Context, call string, request map[string]any, reply any) error {
	body, err := json.Marshal(request)
	if err != nil {
		return err
	}
	return c.do(ctx, http.MethodPost, c.address+apiPath+"mlflow/"+call, body, reply)
}

// do makes a call. A nil reply takes any answer.
func (c *client) do(ctx context.Context, method, address string, body []byte, reply any) error {
	request, err := retryablehttp.NewRequestWithContext(ctx, method, address, body)
	if err != nil {
		return err
	}
	if method == http.MethodPost {
		request.Header.Set("Content-Type", "application/json")
	}
	if c.workspace != "" {
		request.Header.Set("X-MLflow-Workspace", c.workspace)
	}
	c.authorize(request.Request)
	response, err := c.http.Do(request)
	if failure, ok := errors.AsType[*url.Error](err); ok {
		return failure.Err // without the call's address, which tells the user nothing
	} else if err != nil {
		return err
	}
	defer response.Body.Close()
	const longestAnswer = 1 << 30
	answer, err := io.ReadAll(io.LimitReader(response.Body, longestAnswer))
	switch {
	case err != nil:
		return err
	case response.StatusCode != http.StatusOK:
		return c.refusalOf(request.Request, response, answer)
	case reply != nil && json.Unmarshal(answer, reply) != nil:
		return errors.New("the answer is not MLflow's: check the address")
	}
	c.answered.Add(1)
	return nil
}

// authorize adds the credentials for the server's own host. Whoever made an experiment chose where its artifacts go.
func (c *client) authorize(request *http.Request) {
	server, _ := url.Parse(c.address)
	password, _ := c.user.Password()
	switch {
	case request.URL.Scheme != server.Scheme || request.URL.Hostname() != server.Hostname():
	case c.user != nil:
		request.SetBasicAuth(c.user.Username(), password)
	case c.token != "":
		request.Header.Set("Authorization", "Bearer "+c.token)
	}
}

const (
	mostWaits   = 10
	longestWait = time.Minute
)

// asksToWait reports whether the server has put a call off, for a time that is worth waiting. Only such a call is
// sure to have changed nothing, and so can be sent again.
func asksToWait(_ context.Context, response *http.Response, err error) (bool, error) {
	if err != nil {
		return false, nil //nolint:nilerr // the client returns it
	}
	putOff := response.StatusCode == http.StatusTooManyRequests ||
		response.StatusCode == http.StatusServiceUnavailable && response.Header.Get("Retry-After") != ""
	return putOff && retryablehttp.DefaultBackoff(0, 0, 0, response) <= longestWait, nil
}

func (c *client) refusalOf(request *http.Request, response *http.Response, answer []byte) error {
	r := &refusal{status: response.StatusCode}
	if json.Unmarshal(answer, r) != nil && strings.HasPrefix(response.Header.Get("Content-Type"), "text/plain") {
		r.Message = string(answer)
	}
	// Some gateways quote what they were sent.
	password, _ := c.user.Password()
	_, sent, _ := strings.Cut(request.Header.Get("Authorization"), " ")
	for _, secret := range []string{sent, password} {
		if secret != "" {
			r.Message = strings.ReplaceAll(r.Message, secret, "***")
		}
	}
	return r
}

func timedOut(err error) bool {
	failure, ok := errors.AsType[net.Error](err)
	return ok && failure.Timeout()
}

// mayPass reports whether another attempt is worth its time: the server is busy, a connection broke,
// or another writer was in the way.
func mayPass(err error) bool {
	if r, ok := errors.AsType[*refusal](err); ok {
		return r.status >= http.StatusInternalServerError ||
			slices.Contains([]int{http.StatusBadRequest, http.StatusRequestTimeout}, r.status)
	}
	return errors.Is(err, io.EOF) || errors.Is(err, io.ErrUnexpectedEOF) || errors.Is(err, syscall.ECONNRESET)
}
