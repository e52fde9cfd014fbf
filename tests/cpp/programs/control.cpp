//- loops
void run() {
    std::vector<int> v; int n = 0;
    for (int i = 0, j = 9; i < 5; ++i, --j) { if (i == 1) continue; if (i == 3) break; v.push_back(j); }
    while (n < 2) n++;
    do { n += 10; } while (0);
    for (;;) { if (++n > 14) break; }
    see(v, n);
}
//> [9,7] 15

//- switch
int Pick(int n) { int r = 0; switch (n) { case 1: r += 1; [[fallthrough]]; default: r += 2; break; case 2: { return 9; } } return r; }
void run() { see(Pick(1), Pick(2), Pick(3)); }
//> 3 9 2

//- conditions with declarations
void run() { if (int n = 2; n > 1) see(n); else see(0); if (int z = 0) see(1); else if (z == 0) see(2); if constexpr (sizeof(int) == 4) see(3); }
//> 2 2 3

//- exceptions
int Checked(int n) { if (n < 0) throw std::runtime_error("x"); return n; }
void run() { int r = 0; try { r = Checked(1); r = Checked(-1); } catch (const std::exception&) { r += 10; } see(r); }
//> 11

//- goto
void run() { int n = 0; again: n++; if (n < 3) goto again; see(n); }
//> ?

//- default arguments and prototypes
int Add(int a, int b = 2);
void run() { see(Add(1), Add(1, 5)); }
int Add(int x, int y) { return x + y; }
//> 3 6

//- empty braces as a default argument
size_t Count(const std::vector<int>& v = {}, int extra = {}) { return v.size() + extra; }
void run() { see(Count(), Count({1, 2})); }
//> 0 2

//- overloads
int F(int) { return 1; } int F(double) { return 2; } int F(const char*) { return 3; } int F(const std::vector<int>&) { return 4; }
int G(long) { return 1; } int G(int) { return 2; } int G(bool) { return 3; }
void run() { see(F(1), F(1.f), F("a"), F({1, 2}), G('a'), G(1L), G(true)); }
//> 1 2 3 4 2 1 3

//- lambdas
void run() {
    int n = 1; auto byValue = [n] { return n; }; auto byRef = [&] { return n; }; auto all = [=]() mutable { return ++n; };
    auto own = [k = n + 1](auto x) -> double { return x + k; };
    n = 5; all(); see(byValue(), byRef(), all(), own(1) / 2, [] { return 7; }());
}
//> 1 5 3 1.5 7

//- functions as values
int Twice(int n) { return 2 * n; }
int Apply(int (*f)(int), int n) { return f(n); }
void run() { std::function<int(int)> f = Twice, none; auto p = &Twice; see(Apply(Twice, 1), f(2), (*p)(3), bool(none)); }
//> 2 4 6 ?

//- recursion
constexpr int Fact(int n) { return n ? n * Fact(n - 1) : 1; }
void run() { see(Fact(10)); }
//> 3628800

//- a static local is initialised once
int Next() { static int n = 0; return ++n; }
std::vector<int> Filled(int n) { static const std::vector<int> v(n, 0); return v; }
template <int N> int Own() { static int n = N; return n++; }
void run() { Next(); see(Next()); Filled(1); see(Filled(3)); Own<1>(); see(Own<5>()); }
//> 2 [0] 5

//- namespaces
constexpr int k = 1;
namespace a { constexpr int k = 2; namespace b { int F() { return k; } } inline namespace v1 { constexpr int m = 3; } }
namespace a::b { constexpr int z = 4; }
namespace { constexpr int hidden = 5; }
namespace ab = a::b;
extern "C" { int C() { return 6; } }
void run() { using a::m; using namespace ab; see(k, a::k, ab::F(), m, z, hidden, C()); }
//> 1 2 2 3 4 5 6

//- a global is filled by another's initialiser
std::vector<int> table;
bool Fill() { table.push_back(1); return true; }
const bool filled = Fill();
void run() { see(table); }
//> [1]

//- a global is initialised before any function runs
int base = 1;
int derived = base + 1;
void run() { base = 10; see(derived); }
//> 2

//- attributes
[[maybe_unused]] static const int kA = 1;
static const int kB __attribute__((unused)) = 2;
[[nodiscard]] inline int F() noexcept { return 3; }
__attribute__((always_inline)) inline int G() { return 4; }
void run() { [[maybe_unused]] int n = 5; alignas(8) int m = 6; static_assert(kA == 1, "x"); (void)n; ; see(kA, kB, F(), G(), n, m); }
//> 1 2 3 4 5 6

//- pragmas
void run() {
    _Pragma("GCC diagnostic push")
    see(1);
#pragma GCC diagnostic pop
    see(2);
}
//> 1 2

//- statement expressions
void run() { int n = 0; int m = ({ n = 2; n + 1; }); see(n, m); }
//> 2 ?
