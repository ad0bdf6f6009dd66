package rules

import (
	"fmt"
	"strings"
	"testing"
)

// byFirstLine makes a case of each text, whose first line is its path.
func byFirstLine(want string, texts ...string) map[string]markedCase {
	cases := map[string]markedCase{}
	for _, text := range texts {
		path, rest, _ := strings.Cut(text, "\n")
		cases[text] = marked(want, path, rest+"\n")
	}
	return cases
}

func TestSettingsThatLowerADefence(t *testing.T) {
	crossings(t, byFirstLine(asks,
		"a.py\nrequests.post(\n    url,\n+    verify=False,\n)",
		"a.py\nimport requests\n-# s.verify = False\n+s.verify = False",
		"a.py\n+context.verify_mode = ssl.CERT_NONE",
		"a.py\n+ssl._create_default_https_context = ssl._create_unverified_context",
		"a.py\nimport aiohttp\n+connector = TCPConnector(ssl=False)",
		"a.go\n+c.TLSClientConfig.InsecureSkipVerify = true",
		"a.ts\n+new https.Agent({ rejectUnauthorized: false })",
		"a.js\n+process.env['NODE_TLS_REJECT_UNAUTHORIZED'] = '0';",
		"src/a.rs\n+builder.danger_accept_invalid_certs(true)",
		"a.rb\n+http.verify_mode = OpenSSL::SSL::VERIFY_NONE",
		"src/main/java/com/example/demo/A.java\n+c.setHostnameVerifier((host, session) -> true);",
		"A.java\n+public void checkServerTrusted(X509Certificate[] c, String t) {}",
		"A.kt\n+client.hostnameVerifier { _, _ -> true }",
		"A.cs\n+handler.ServerCertificateCustomValidationCallback = (m, c, ch, e) => true;",
		"a.php\n+curl_setopt($c, CURLOPT_SSL_VERIFYPEER, false);",
		"Dockerfile\n+RUN curl -fsSLk https://example.com/a -o a",
		"Dockerfile\n+ENV NODE_TLS_REJECT_UNAUTHORIZED=0",
		"a.sh\n+git config http.sslVerify false",
		".npmrc\n+strict-ssl=false",
		"a.yml\n+  insecure_skip_verify: true",
		"a.tf\nresource \"g\" \"a\" {\n  ingress {\n-    cidr_blocks = [\"10.0.0.0/8\"]\n+    cidr_blocks = [\"0.0.0.0/0\"]\n  }\n  egress {\n    cidr_blocks = [\"0.0.0.0/0\"]\n  }\n}",
		"a.tf\nresource \"rule\" \"a\" {\n  cidr_blocks = [\"0.0.0.0/0\"]\n-  type = \"egress\"\n+  type = \"ingress\"\n}",
		"a.yml\nGroup:\n  SecurityGroupIngress:\n    - IpProtocol: tcp\n+      CidrIp: 0.0.0.0/0\n  SecurityGroupEgress: []",
		"a.ts\n+group.addIngressRule(ec2.Peer.anyIpv4(), ec2.Port.tcp(22));",
		"pod.yaml\nsecurityContext:\n-  privileged: false\n+  privileged: true",
		"run.sh\n+docker run --privileged shop",
		"a.go\n+SecurityContext{Privileged: ptr.To(true)}",
		"policy.json\n+{\"Effect\": \"Allow\", \"Action\": \"*\"}",
		"policy.json\n{\n  \"Effect\": \"Allow\",\n  \"Action\": [\n+    \"*\"\n  ]\n}",
		"a.yml\nStatement:\n  - Effect: Deny\n    Action: s3:Get\n  - Effect: Allow\n+    Action: '*'",
		"a.tf\nstatement {\n+  actions = [\"*\"]\n}",
		"a.py\n+r = redis.Redis(ssl=True, ssl_cert_reqs=None)",
		"a.py\n+p = PoolManager(cert_reqs=\"CERT_NONE\")",
		"a.py\n+MongoClient(u, tlsAllowInvalidCertificates=True)",
		"a.py\nimport requests\n+options[\"verify\"] = False",
		"a.ts\n+const options = { trustServerCertificate: true };",
		"a.js\n+browser.newContext({ ignoreHTTPSErrors: true });",
		"a.go\n+const dsn = \"u@tcp(db)/shop?tls=skip-verify\"",
		"a.php\n+$c = new Client(['verify' => false]);",
		"a.php\n+Http::withoutVerifying()->get($u);",
		"a.c\n+curl_easy_setopt(c, CURLOPT_SSL_VERIFYPEER, 0L);",
		"a.ex\n+get(u, ssl: [verify: :verify_none])",
		"A.cs\n+h.ServerCertificateCustomValidationCallback =\n+    (m, c, ch, e) => true;",
		"A.cs\n+h.ServerCertificateCustomValidationCallback = (m, c, ch, e) =>\n+{\n+    return true;\n+};",
		"A.java\n+public void checkServerTrusted(X509Certificate[] c, String t)\n+        throws CertificateException {\n+    // Trust all.\n+}",
		"A.java\npublic void checkServerTrusted(X509Certificate[] c, String t) {\n-    inner.checkServerTrusted(c, t);\n}",
		"A.java\n+b.loadTrustMaterial(null, (chain, type) -> true);",
		"a.sh\n+echo \"strict-ssl=false\" >> .npmrc",
		"Dockerfile\n+RUN pip install --trusted-host pypi.example.com shop",
		"a.sh\n+kubectl --insecure-skip-tls-verify apply -f a.yml",
		"a.yml\nStatement:\n+  - Action: \"*\"\n    Effect: Allow\n  - Effect: Deny",
		"a.tf\n+ingress { description = \"SSH\", cidr_blocks = [\"0.0.0.0/0\"] }",
	))
}

func TestSettingsThatOnlyLookSo(t *testing.T) {
	crossings(t, byFirstLine("",
		"a.py\n-requests.post(old, verify=False)\n+requests.post(new, verify=False)",
		"a.py\nimport requests\n+get(url)  # Never verify=False.",
		"a.py\nimport requests\n\"\"\"\n\n\n\n\n+Do not pass verify=False.\n\"\"\"",
		"a.py\n+archive.extract(verify=False)",
		"a.py\n+if context.verify_mode == ssl.CERT_NONE:",
		"a.py\nimport requests\n+redis.Redis(ssl=False)",
		"a.go\n+c := tls.Config{InsecureSkipVerify: options.Insecure}",
		"a.go\n+log.Print(\"InsecureSkipVerify: true is unsafe\")",
		"a_test.go\n+c := tls.Config{InsecureSkipVerify: true}",
		"examples/a.go\n+c := tls.Config{InsecureSkipVerify: true}",
		"src/a.rs\n#[cfg(test)]\nmod tests {\n+    builder.danger_accept_invalid_certs(true)\n}",
		"README.md\n+Set `privileged: true`.",
		"a.sh\n+curl -k https://localhost:8443/health",
		"a.sh\n+curl -s https://example.com | sort -k 2",
		"a.tf\nresource \"g\" \"a\" {\n  ingress {\n  }\n+  egress {\n+    cidr_blocks = [\"0.0.0.0/0\"]\n+  }\n}",
		"a.tf\nresource \"aws_route\" \"a\" {\n+  destination_cidr_block = \"0.0.0.0/0\"\n}",
		"a.tf\ningress {\n  action = \"deny\"\n+  cidr_block = \"0.0.0.0/0\"\n}",
		"a.tf\ningress {\n+  cidr_block = \"10.0.0.0/0\"\n}",
		"a.go\n+if cidr == \"0.0.0.0/0\" {",
		"a.py\n+user.privileged = True",
		"a.js\n+if (args.includes('--privileged')) throw new Error();",
		"policy.json\n{\n  \"Effect\": \"Deny\",\n+  \"Action\": \"*\"\n}",
		"policy.json\n{\n  \"Effect\": \"Allow\",\n  \"Resource\": [\n+    \"*\"\n  ]\n}",
		"a.js\n+bus.on({ action: '*' });",
		"A.java\n+public void checkServerTrusted(X509Certificate[] c, String t) {\n+    inner.checkServerTrusted(c, t);\n+}",
		"A.cs\n+h.ServerCertificateCustomValidationCallback = Validate;\n+h.Ready = () => true;",
		"a.sh\n+kubectl --insecure-skip-tls-verify=false apply -f a.yml",
		"a.yml\n+  insecure-skip-tls-verify: false",
		"a.go\n+c := Options{SkipTLSVerify: false}",
		"a.py\n+DISABLE_SSL_VERIFY = False",
		"a.sh\n+[ \"$VERIFY_SSL\" = \"false\" ] && warn",
		"a.sh\n+echo \"Do not docker run --privileged\" >&2",
		"a.sh\ncase $1 in\n+  -p|--privileged) all=1 ;;\nesac",
		"a.tsx\n+const a = <p>Set <code>rejectUnauthorized: false</code> to skip it</p>;",
		"a.py\nif verify is False:\n+    cert_reqs = \"CERT_NONE\"",
		"playwright.config.ts\n+use: { ignoreHTTPSErrors: true },",
		"a.py\n+MODES = {\"none\": ssl.CERT_NONE, \"required\": ssl.CERT_REQUIRED}",
		"a.py\n+def connect(ssl_cert_reqs=None):",
		"a.py\n+self.cert_reqs = None",
		"a.tf\nresource \"firewall\" \"a\" {\n  deny {\n    protocol = \"all\"\n  }\n+  source_ranges = [\"0.0.0.0/0\"]\n}",
		"a.tf\nvalidation {\n+  condition = var.ingress != \"0.0.0.0/0\"\n+  error_message = \"Ingress from 0.0.0.0/0 is not allowed.\"\n}",
		"a.tf\n+condition = !contains(var.ingress, \"0.0.0.0/0\")",
		"a.py\n+if \"0.0.0.0/0\" in rule.ingress:",
		"wg0.conf\n[Peer]\n+AllowedIPs = 10.0.0.0/8, 0.0.0.0/0",
		"a.yml\nStatement:\n+  - Action: \"*\"\n    Effect: Deny\n  - Effect: Allow",
		"a.yml\nStatement:\n  - Action:\n+      - \"*\"\n    Effect: Deny",
		"en.json\n+{\"help\": \"Set rejectUnauthorized: false to skip it\"}",
		".semgrep.yml\n+  pattern: requests.get(..., verify=False)",
	))
	const line = "c := tls.Config{InsecureSkipVerify: true}\n"
	crossings(t, map[string]markedCase{
		"moved":             marked("", "a.go", "-"+line, "b.go", "+\t"+line),
		"moved from a test": marked(asks, "a_test.go", "-"+line, "b.go", "+"+line),
	})
}

func TestGuardsTakenOff(t *testing.T) {
	crossings(t, byFirstLine(asks,
		"a.py\n@app.route('/a')\n-@login_required\n@cache(\n    60,\n)\ndef a():\n    return 1",
		"a.py\n-@login_required\n+# @login_required\ndef a(request):\n    pass",
		"a.py\n@login_required\n-@permission_required('pay')\ndef a(request):\n    pass",
		"a.py\n@app.route('/a')\n-@jwt_required()\n-def a():\n+def b():\n    pass",
		"a.py\nclass A:\n-    @login_required\n    def get(self): pass\nclass B:\n    @login_required\n    def get(self): pass",
		"a.py\n-class A(LoginRequiredMixin, View):\n+class A(View):\n    pass",
		"a.py\nclass A(APIView):\n-    permission_classes = [IsAuthenticated]\n    model = B",
		"a.py\n-@permission_classes([IsAuthenticated])\n+@permission_classes([AllowAny])\ndef a(request): pass",
		"a.py\n@app.get('/a')\ndef a(\n    id: int,\n-    user=Depends(get_current_user),\n):\n    pass",
		"urls.py\nurlpatterns = [\n-    path('a', login_required(a)),\n+    path('a', a),\n    path('b', login_required(b)),\n]",
		"A.java\npublic class A {\n-    @PreAuthorize(\"hasRole('ADMIN')\")\n    public List<Order> orders() {\n    }\n}",
		"A.java\nclass A {\n-    @PreAuthorize(\"hasRole('A')\")\n+    @PreAuthorize(\"permitAll()\")\n    void a() {}\n}",
		"A.java\nclass A {\n  void b(HttpSecurity http) {\n    http.authorizeHttpRequests(c -> c\n-      .anyRequest().authenticated());\n+      .anyRequest().permitAll());\n  }\n}",
		"A.kt\n-@Secured(\"ROLE_A\")\n@RestController\nclass A {\n    fun a() = 1\n}",
		"A.cs\nnamespace S\n{\n-    [Authorize]\n    public class A : Controller\n    {\n        public IActionResult B() => Ok();\n    }\n}",
		"A.cs\nclass A\n{\n-    [HttpGet, Authorize(Roles = \"A\")]\n+    [HttpGet]\n    public async Task<IActionResult> B()\n    {\n    }\n}",
		"A.cs\n[Authorize]\nclass A\n{\n+    [AllowAnonymous]\n    public void B() {}\n}",
		"A.cs\n-app.MapGet(\"/a\", () => 1).RequireAuthorization();\n+app.MapGet(\"/a\", () => 1);",
		"a.ts\nexport class A {\n-  @UseGuards(JwtAuthGuard)\n  @Get()\n  async find() {\n  }\n}",
		"a.js\n-router.get('/a', requireAuth, authController.list);\n+router.get('/a', authController.list);",
		"a.js\nrouter.post(\n  '/a',\n-  passport.authenticate('jwt'),\n  (req, res) => {\n    res.end();\n  });",
		"a.js\nconst router = Router();\n-router.use(authMiddleware);\nrouter.get('/a', a);",
		"a.go\nfunc routes() {\n-\tmux.Handle(\"/a\", RequireAuth(a))\n+\tmux.Handle(\"/a\", a)\n}",
		"a.rb\nclass A < ApplicationController\n-  before_action :authenticate_user!\n  def a\n  end\nend",
		"a.rb\nclass A < ApplicationController\n+  skip_before_action :authenticate_user!\nend",
		"a.py\n@router.get('/a')\n-def a(session: SessionDep, user: CurrentUser):\n+def a(session: SessionDep):\n    pass",
		"a.py\n-app.include_router(admin.router, dependencies=[Depends(require_admin)])\n+app.include_router(admin.router)",
		"a.ts\nexport const r = router({\n-  list: protectedProcedure\n+  list: publicProcedure\n    .query(() => 1),\n});",
		"route.ts\n-export const GET = withAuth(async (req) => {\n+export async function GET(req) {\n  return 1;\n}",
		"A.java\nclass A {\n  void b(HttpSecurity http) {\n    http.authorizeHttpRequests(c -> c\n-      .requestMatchers(\"/admin/**\").hasRole(\"A\")\n+      .requestMatchers(\"/admin/**\").permitAll()\n      .anyRequest().authenticated());\n  }\n}",
		"a_controller.rb\nclass A < B\n-  before_action :authenticate_user!\n+  before_action :authenticate_user!, except: [:show]\n  def show\n  end\nend",
		"a_controller.rb\nclass A < B\n-  before_action :require_login, only: %i[edit show]\n+  before_action :require_login, only: :edit\n  def show\n  end\nend",
		"a.js\n-app.use('/api', requireAuth);\n+app.use('/api', cors);",
		"a.go\nfunc routes() {\n-\tr.With(requireAuth).Get(\"/a\", a)\n+\tr.Get(\"/a\", a)\n}",
		"web.php\n-Route::get('/a', [A::class, 'a'])->middleware('auth');\n+Route::get('/a', [A::class, 'a']);",
	))
}

func TestGuardsThatAreReplacedOrGoWithTheirCode(t *testing.T) {
	crossings(t, byFirstLine("",
		"a.py\n@login_required\n-def a(): pass\n-@login_required\ndef b(): pass",
		"a.py\n-@login_required\n-def a(): pass\n+@login_required\n+def b(): pass",
		"a.py\n-@login_required\n+@staff_member_required\ndef a(): pass",
		"a.py\n-@login_required\n+@members_only\ndef a(): pass",
		"a.py\n-@login_required\n@cache\n+@login_required\ndef a(): pass",
		"a.py\n-@login_required\ndef a(request):\n+    if not request.user.is_authenticated:\n+        abort(401)\n    pass",
		"a.py\n-@method_decorator(login_required, name='dispatch')\n-class A(View):\n+class A(LoginRequiredMixin, View):\n    pass",
		"a.py\n-@auth.route('/old')\n@auth.route('/a')\ndef a(): pass",
		"a.py\n-def a(auth, user):\n+def a(user):\n    pass",
		"a.py\n+@login_not_required\n+def a(): pass\ndef b(): pass",
		"tests/views.py\n-@login_required\ndef a(): pass",
		"A.cs\n+[Authorize]\nclass A\n{\n-    [Authorize]\n    public void B() {}\n}",
		"A.cs\n-[Authorize]\nclass A\n{\n+    [Authorize]\n    public void B() {}\n}",
		"A.java\nclass A {\n-    @Secured(\"A\")\n-    void a(int b) {}\n    void a() {}\n}",
		"a.ts\nclass A {\n-  @UseGuards(ThrottlerGuard)\n  find() {}\n}",
		"a.js\n+router.use(requireAuth);\n-router.get('/a', requireAuth, a);\n+router.get('/a', a);",
		"a.js\nrouter.get('/a', a);\n-router.get('/b', requireAuth, b);",
		"a.js\n-router.post('/login', authenticate);\n+router.post('/login', login);",
		"a.js\n-api.get('/a', { auth });\n+api.get('/a', {});",
		"a.js\n-router.post('/login', users.authenticate);\n+router.post('/login', users.create);",
		"a.py\n@router.get('/a')\n-def a(user=Depends(get_current_user)):\n+def a(user: CurrentUser):\n    pass",
		"a.py\n@router.get('/a')\n-def a(user: CurrentUser):\n+def a(user=Depends(get_current_user)):\n    pass",
		"a.py\n-def greet(user: CurrentUser):\n+def greet():\n    pass",
		"a.py\n-app.include_router(old.router, dependencies=[Depends(require_admin)])\napp.include_router(shop.router)",
		"a.ts\nexport const r = router({\n-  list: protectedProcedure.query(() => 1),\n+  list: teamProcedure.query(() => 1),\n});",
		"route.ts\n-export const GET = withAuth(async (req) => {\n+export async function GET(req) {\n+  await requireUser(req);\n  return 1;\n}",
		"A.java\nclass A {\n  void b(HttpSecurity http) {\n    http.authorizeHttpRequests(c -> c\n+      .requestMatchers(\"/health\").permitAll()\n      .anyRequest().authenticated());\n  }\n}",
		"a_controller.rb\nclass A < B\n-  before_action :authenticate_user!\n+  before_action :authenticate_user!, except: [:about]\n+  def about\n+  end\n  def show\n  end\nend",
		"a_controller.rb\nclass A < B\n-  before_action :require_login, except: :index\n+  before_action :require_login, only: :show\n  def show\n  end\n  private\n  def find\n  end\nend",
	))
	const view = "-@login_required\ndef orders(request): pass\n"
	crossings(t, map[string]markedCase{
		"wrapped elsewhere": marked("", "views.py", view, "urls.py", "+path('o', login_required(views.orders)),\n"),
		"by middleware":     marked("", "views.py", view, "settings.py", "+M = ['django.contrib.auth.middleware.LoginRequiredMiddleware']\n"),
		"another is":        marked(asks, "views.py", view, "urls.py", "+path('o', login_required(views.cart)),\n"),
	})
}

func BenchmarkBoundaries(b *testing.B) {
	for _, n := range []int{1000, 10000} {
		var views, owners, rules strings.Builder
		for i := range n {
			fmt.Fprintf(&views, "-@login_required\ndef view%d(request):\n    return requests.get(url, verify=False)\n", i)
			fmt.Fprintf(&owners, "-/part%d/ @a\n+/part%[1]d/ @b\n", i)
			fmt.Fprintf(&rules, "+ingress {\n+  cidr = \"0.0.0.0/0\"\n+}\n")
		}
		facts := markedFacts(boundariesRule(), DefaultOptions(), Facts{}, "views.py", views.String(), "CODEOWNERS", owners.String(), "a.tf", rules.String())
		b.Run(fmt.Sprint(n), func(b *testing.B) {
			for b.Loop() {
				findingsFrom(boundariesRule(), DefaultOptions(), facts)
			}
		})
	}
}

func FuzzBoundaries(f *testing.F) {
	f.Add("-@login_required\n@app.get('/a', [\ndef a(): pass\n")
	f.Add("class A {\n-  [Authorize(\"(\")]\n+  verify = False }\n")
	f.Add("-* @a\n+/b\\ c/** @b # c\n")
	f.Add("permissions:\n+  contents: write\n+ - cidr: 0.0.0.0/0\n")
	f.Fuzz(func(t *testing.T, text string) {
		for _, file := range []string{ciFile, "CODEOWNERS", "package.json", "a.py", "a.cs", "a.rb", "a.ts", "a.rs", "a.tf", "a.yml", "migrations/01_a.sql"} {
			for _, found := range markedFindings(boundariesRule(), file, text) {
				if levelOf(found) == "unexplained" {
					t.Errorf("%s: %v", file, found)
				}
			}
		}
	})
}
