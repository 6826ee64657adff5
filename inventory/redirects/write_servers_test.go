//go:build unix

package redirects_test

import (
	"bufio"
	"cmp"
	"fmt"
	"maps"
	"net"
	"net/http"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"syscall"
	"testing"
	"time"

	"github.com/sitewalk-go/sitewalk/inventory/redirects"
)

// awkwardRules returns suggestions, and where each of some requests must lead: "" for one that no rule may match.
func awkwardRules() (suggestions []redirects.Suggestion, want map[string]string) {
	want = map[string]string{}
	for i, from := range []string{
		"/plain", "/folder/", "/a%20b", "/it's", "/%22quoted%22", "/$uri", "/$%7BHOME%7D", "/a;b", "/a%23b", "/100%25", "/%7Bx%7D",
		"/back%5Cslash", "/line%0Abreak", "/a.b+(c)[d]", "/:name/*", "/caf%C3%A9", "/caf%E9", "/a%2Fb", "/a%3Fb", "//double", "/Case",
		"/?p=12", "/index.php?title=A_B&x=a+b", `/q?a=\&b={$c}|^;`, "/q?off=50%", "/q?ends=" + `\`,
		"/" + strings.Repeat("long-", 100), "/" + strings.Repeat("%D0%BF", 300), "/" + strings.Repeat("(a)", 500),
	} {
		want[from] = fmt.Sprint("/new/", i)
		suggestions = append(suggestions, sure(from, want[from]))
	}
	for i, to := range []string{
		"/a%20c", "/to/caf%C3%A9", "/to/it's;(x)", "/to/%22%0A%25%3F%2F", "/?p=13", `/to?a=\&b={c}%1`, "/to/$1$host", "/to?x=${HOME}",
	} {
		want[fmt.Sprint("/old/", i)] = to
		suggestions = append(suggestions, sure(fmt.Sprint("/old/", i), to))
	}
	suggestions = append(suggestions,
		sure("/docs/index.html", "/docs/"), sure("/list", "/list?page=1"), sure("/plain?id=1", "/first"), sure("/a%3Fc", "/to?a=c"),
		redirects.Suggestion{From: shop + `/none?\`}, sure("/after-a-comment", "/first"),
		redirects.Suggestion{From: shop + "/doubtful", To: shop + "/b", Confidence: 0.5, Reason: "\nreturn 500;\\"})
	maps.Copy(want, map[string]string{
		"/docs/index.html": "/docs/", "/list": "/list?page=1", "/plain?id=1": "/first", "/after-a-comment": "/first", "/a%3Fc": "/to?a=c",
		"/plain?utm_source=a%20b": "/new/0?utm_source=a%20b", "/it%27s": want["/it's"], "/caf%c3%a9": want["/caf%C3%A9"],
		"/index.php?title=A_B&x=a%20b": want["/index.php?title=A_B&x=a+b"], "/a%20b?x=1": want["/a%20b"] + "?x=1",
	})
	for _, request := range []string{
		"/", "/docs/", "/list?page=1", "/plain/more", "/plainer", "/x/plain", "/folder", "/case", "/a/b", "/a?b", "/aXb+(c)[d]", "/:name/x",
		"/?p=123", "/?p=1", "/index.php", "/index.php?title=a_b&x=a+b", "/doubtful", "/double",
	} {
		want[request] = ""
	}
	return suggestions, want
}

func TestRulesWorkInRealServers(t *testing.T) {
	for name, server := range map[string]struct {
		format redirects.Format
		start  func(t *testing.T, rules string) string
	}{
		"nginx":     {redirects.FormatNginx, startNginx},
		"apache":    {redirects.FormatApache, func(t *testing.T, rules string) string { return startApache(t, rules, "") }},
		".htaccess": {redirects.FormatApache, func(t *testing.T, rules string) string { return startApache(t, "", rules) }},
	} {
		t.Run(name, func(t *testing.T) {
			suggestions, want := awkwardRules()
			address := server.start(t, written(t, server.format, suggestions...))
			for request, to := range want {
				if server.format == redirects.FormatNginx {
					to = strings.ReplaceAll(to, "$", "%24")
				}
				// Apache refuses a name that is too long for a file before it reads .htaccess.
				if name == ".htaccess" && len(request) > 255 {
					continue
				}
				if got := redirectAt(t, address, "shop.example", request); got != to {
					t.Errorf("%.80s led to %q, want %q", request, got, to)
				}
			}

			move := redirects.Suggestion{From: shop + "/same", To: "https://new.example/same", Confidence: 1}
			address = server.start(t, written(t, server.format, move))
			for host, to := range map[string]string{"shop.example": move.To, "www.shop.example:80": move.To, "new.example": ""} {
				if got := redirectAt(t, address, host, "/same"); got != to {
					t.Errorf("%s led to %q, want %q", host, got, to)
				}
			}
		})
	}
}

// redirectAt sends a request byte for byte, and returns the target of a 301 without the server's own origin.
func redirectAt(t *testing.T, address, host, request string) string {
	t.Helper()
	conn, err := new(net.Dialer).DialContext(t.Context(), "tcp", address)
	if err != nil {
		t.Fatal(err)
	}
	defer conn.Close()
	fmt.Fprintf(conn, "GET %s HTTP/1.1\r\nHost: %s\r\nConnection: close\r\n\r\n", request, host)
	response, err := http.ReadResponse(bufio.NewReader(conn), nil)
	if err != nil {
		t.Fatal(err)
	}
	defer response.Body.Close()
	if status := response.StatusCode; status != http.StatusMovedPermanently && status != http.StatusOK && status != http.StatusNotFound {
		return response.Status
	}
	return strings.TrimPrefix(response.Header.Get("Location"), "http://"+host)
}

func startNginx(t *testing.T, rules string) string {
	return startServer(t, "nginx", []string{"-e", "stderr", "-c"}, map[string]string{"rules": rules}, `
		daemon off; master_process off; pid DIR/pid; events {}
		http {
			access_log off; absolute_redirect off;
			client_body_temp_path DIR/t; fastcgi_temp_path DIR/t; proxy_temp_path DIR/t; scgi_temp_path DIR/t; uwsgi_temp_path DIR/t;
			server { listen ADDRESS; root DIR/www; include DIR/rules; }
		}`)
}

func startApache(t *testing.T, rules, htaccess string) string {
	const modules = "/usr/lib/apache2/modules"
	if _, err := os.Stat(modules); err != nil {
		t.Skip("apache2 is not installed")
	}
	files := map[string]string{"rules": rules}
	if htaccess != "" {
		files["www/.htaccess"] = htaccess
	}
	return startServer(t, "apache2", []string{"-X", "-f"}, files, strings.ReplaceAll(`
		LoadModule mpm_prefork_module MODULES/mod_mpm_prefork.so
		LoadModule authz_core_module MODULES/mod_authz_core.so
		LoadModule dir_module MODULES/mod_dir.so
		LoadModule rewrite_module MODULES/mod_rewrite.so
		ServerName localhost
		ServerRoot DIR
		DefaultRuntimeDir DIR
		PidFile DIR/pid
		ErrorLog DIR/log
		Listen ADDRESS
		DocumentRoot DIR/www
		AllowEncodedSlashes NoDecode
		<Directory DIR/www>
			AllowOverride All
		</Directory>
		Include DIR/rules
		`, "MODULES", modules))
}

// startServer runs a web server on loopback until the test ends, and returns its address.
func startServer(t *testing.T, name string, args []string, files map[string]string, config string) string {
	t.Helper()
	program, _ := exec.LookPath(name)
	program, err := exec.LookPath(cmp.Or(program, "/usr/sbin/"+name))
	if err != nil {
		t.Skipf("%s is not installed", name)
	}
	listener, err := new(net.ListenConfig).Listen(t.Context(), "tcp", "127.0.0.1:0")
	if err != nil {
		t.Fatal(err)
	}
	dir, address := t.TempDir(), listener.Addr().String()
	files["config"] = strings.NewReplacer("DIR", dir, "ADDRESS", address).Replace(config)
	files["www/index.html"], files["www/docs/index.html"] = "home", "docs"
	// Apache gives up root's rights, and must still read the folder.
	err = cmp.Or(listener.Close(), os.Chmod(filepath.Dir(dir), 0o755), os.Chmod(dir, 0o755), os.MkdirAll(dir+"/www/docs", 0o755))
	for file, text := range files {
		err = cmp.Or(err, os.WriteFile(filepath.Join(dir, file), []byte(text), 0o644))
	}
	var output strings.Builder
	server := exec.CommandContext(t.Context(), program, append(args, dir+"/config")...)
	server.Stderr, server.SysProcAttr = &output, &syscall.SysProcAttr{Setpgid: true}
	if err = cmp.Or(err, server.Start()); err != nil {
		t.Fatal(err)
	}
	ended := make(chan struct{})
	go func() {
		_ = server.Wait() // It is killed when the test ends.
		close(ended)
	}()
	t.Cleanup(func() { <-ended })
	for {
		if conn, err := new(net.Dialer).DialContext(t.Context(), "tcp", address); err == nil {
			_ = conn.Close()
			return address
		}
		select {
		case <-ended:
			t.Fatalf("%s did not start: %s", name, output.String())
		case <-time.After(10 * time.Millisecond):
		}
	}
}
