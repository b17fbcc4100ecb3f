// Package tracking copies run records to an MLflow server. A record's fingerprint is its identity
// there, so logging it again completes the same MLflow runs and adds no others.
package tracking

import (
	"cmp"
	"crypto/tls"
	"crypto/x509"
	"errors"
	"fmt"
	"net/http"
	"net/url"
	"os"
	"path/filepath"
	"strconv"
	"strings"
	"time"

	"github.com/hashicorp/go-retryablehttp"
	"gopkg.in/ini.v1"

	"github.com/linklab/linklab/internal/problem"
)

const uriVariable = "MLFLOW_TRACKING_URI"

var errNotHTTP = errors.New("not the address of an MLflow server: give one like http://127.0.0.1:5000. " +
	"For a folder or a database, start `mlflow server --backend-store-uri` on it")

// parse splits an address into its public part and its credentials. Its errors never quote it.
func parse(uri string) (string, *url.Userinfo, error) {
	u, err := url.Parse(uri)
	if err != nil || u.Scheme != "http" && u.Scheme != "https" || u.Host == "" ||
		strings.Contains(u.Path+u.RawQuery+u.Fragment, "@") {
		return "", nil, errNotHTTP
	}
	public := url.URL{Scheme: u.Scheme, Host: u.Host, Path: strings.TrimRight(u.Path, "/")}
	return public.String(), u.User, nil
}

// URI is the address of the spec's server or else the environment's, without credentials. It is
// empty if there is none. The environment may serve other tools, so its mistakes fail no run.
func URI(specURI string) (string, error) {
	address, _, err := parse(cmp.Or(specURI, os.Getenv(uriVariable)))
	if err != nil && specURI != "" {
		return "", problem.AtKey("tracking.uri", "%v", err)
	}
	return address, nil
}

// newClient talks to a server as MLflow's environment variables say.
func newClient(uri string, timeout time.Duration) (*client, error) {
	address, user, err := parse(uri)
	if err != nil {
		return nil, err
	}
	if same, known, _ := parse(os.Getenv(uriVariable)); user == nil && same == address {
		user = known
	}
	if user == nil {
		if user, err = storedUser(); err != nil {
			return nil, err
		}
	}
	if seconds, err := strconv.Atoi(os.Getenv("MLFLOW_HTTP_REQUEST_TIMEOUT")); err == nil && seconds > 0 {
		timeout = time.Duration(seconds) * time.Second
	}
	transport := http.DefaultTransport.(*http.Transport).Clone()
	transport.MaxIdleConnsPerHost = parallelRuns
	transport.TLSClientConfig, err = tlsConfig()
	if err != nil {
		return nil, err
	}
	// A redirect would take the credentials elsewhere, or turn a POST into a GET that logs nothing.
	stay := func(*http.Request, []*http.Request) error { return http.ErrUseLastResponse }
	return &client{
		address: address, user: user, token: os.Getenv("MLFLOW_TRACKING_TOKEN"), timeout: timeout,
		workspace: strings.TrimSpace(os.Getenv("MLFLOW_WORKSPACE")),
		http: &retryablehttp.Client{
			HTTPClient: &http.Client{Transport: transport, Timeout: timeout, CheckRedirect: stay},
			CheckRetry: asksToWait, RetryMax: mostWaits, ErrorHandler: retryablehttp.PassthroughErrorHandler,
			Backoff: retryablehttp.DefaultBackoff, RetryWaitMin: time.Second / 4, RetryWaitMax: 8 * time.Second,
		},
	}, nil
}

// storedUser is the name and the password of the environment or else of MLflow's file of credentials, or nil.
func storedUser() (*url.Userinfo, error) {
	home, _ := os.UserHomeDir()
	path := filepath.Join(home, ".mlflow", "credentials")
	file, err := ini.LoadSources(ini.LoadOptions{
		Loose: true, InsensitiveKeys: true, IgnoreInlineComment: true, PreserveSurroundedQuote: true,
	}, path)
	if err != nil {
		return nil, fmt.Errorf("%s cannot be read as an INI file", path) // the cause would quote a line of it
	}
	value := func(variable string) string {
		stored := file.Section("mlflow").Key(variable).Value()
		return cmp.Or(os.Getenv(variable), strings.ReplaceAll(stored, "%%", "%")) // as Python reads it
	}
	name, password := value("MLFLOW_TRACKING_USERNAME"), value("MLFLOW_TRACKING_PASSWORD")
	if name != "" && password != "" {
		return url.UserPassword(name, password), nil
	}
	return nil, nil //nolint:nilnil // a server need not ask for any
}

func tlsConfig() (*tls.Config, error) {
	config := &tls.Config{}
	config.InsecureSkipVerify, _ = strconv.ParseBool(os.Getenv("MLFLOW_TRACKING_INSECURE_TLS"))
	if path := os.Getenv("MLFLOW_TRACKING_SERVER_CERT_PATH"); path != "" {
		pem, err := os.ReadFile(path)
		config.RootCAs = x509.NewCertPool()
		if err != nil || !config.RootCAs.AppendCertsFromPEM(pem) {
			return nil, fmt.Errorf("MLFLOW_TRACKING_SERVER_CERT_PATH: %w",
				cmp.Or(err, errors.New("the file holds no PEM certificate")))
		}
	}
	if path := os.Getenv("MLFLOW_TRACKING_CLIENT_CERT_PATH"); path != "" {
		certificate, err := tls.LoadX509KeyPair(path, path)
		if err != nil {
			return nil, fmt.Errorf("MLFLOW_TRACKING_CLIENT_CERT_PATH: %w", err)
		}
		config.Certificates = []tls.Certificate{certificate}
	}
	return config, nil
}
