//- literals
void run() { see(0x1F, 017, 0b11, 1'000ULL, -2147483648, 1e3, .5f, 0x1p4, 'a', '\n', '\xff', u8'a', true); }
//> 31 15 3 1000 -2147483648 1000 0.5 16 97 10 -1 97 1

//- string literals
void run() { see("a" "b", R"x(a"b)x", u8"中", "\x41\101\t", "http://x/*y*/", std::string("a\0b")); }
//> "ab" "a\"b" "中" "AA\t" "http://x/*y*/" "a"

//- integer arithmetic
void run() { int n = 3; see(-7 / 2, -7 % 2, 1u - 2, -1 < 1u, 1LL << 40, ~0u, n -1, n-1, - -n, uint8_t(300), (short)70000); }
//> -3 -1 4294967295 0 1099511627776 4294967295 2 2 3 44 4464

//- real arithmetic
void run() { see(1 / 2, 1.f / 4, int(2.9), (float)1 / 2, double(1) / 4, std::pow(2, 3), std::max(1, 2), std::abs(-3)); }
//> 0 0.25 2 0.5 0.25 8 2 3

//- a conditional has the type of both branches
void run() { double half = 0.5; see((true ? 1 : 2.0) / 2, (true ? 1 : half) / 2, false ? 1u : -1, true ? "a" : "b"); }
//> 0.5 0.5 4294967295 "a"

//- parenthesised names are not casts
constexpr int kN = 4;
void run() { int m = 2; see((kN) - 1, (kN) * m, (kN) + (m), (m) & kN, (int)-1, (kN) - (m) - 1, (int64_t)(kN) - 1); }
//> 3 8 6 0 -1 1 3

//- comparisons are not templates
void run() { int a = 1, b = 2, c = 3; see(a < b); see(a < b && c > a); see(a < b ? c : a); see((a < b) > (c < a)); }
//> 1 1 3 1

//- alternative tokens
void run() { int x = 6; x and_eq 3; see(x, not x, x and 0, x or 0, compl x); }
//> 2 0 0 1 -3

//- assignment operators
void run() { int x = 5, y; x += 2; x <<= 1; x %= 5; y = x++; see(x, y); y = --x; see(x, y); x *= 1.5; see(x); }
//> 5 4 4 4 6

//- limits
void run() { see(INT64_MIN, UINT32_MAX, std::numeric_limits<int32_t>::max(), INT64_C(1) << 40, UINT64_C(3)); }
//> -9223372036854775808 4294967295 2147483647 1099511627776 3

//- enums
enum Plain { A, B = 5, C, D = B + C };
enum class Scoped : uint8_t { X = 2, Y };
typedef enum { T0, T1 } Tagged;
struct Holder { enum Mode { OFF, ON }; enum { SIZE = 3 }; };
void run() { Tagged t = T1; see(int(C), D + 0, static_cast<int>(Scoped::Y), int(t), Holder::ON + Holder::SIZE, int(Plain::B)); }
//> 6 11 3 1 4 5

//- sizeof
struct Padded { char c; int64_t n; };
void run() {
    int a[] = {1, 2, 3}; const char* names[] = {"a", "b"}; Padded p[2] = {}; enum class Small : uint8_t { A };
    see(sizeof(a) / sizeof(a[0]), sizeof names / sizeof *names, sizeof(p) / sizeof(Padded), sizeof(int64_t));
    see(sizeof(names) / sizeof(const char*), sizeof("abc"), sizeof(Padded), sizeof(Small));
}
//> 3 2 2 8 2 ? ? ?

//- sizeof does not run its operand
void run() { int n = 0; see(sizeof(n++)); see(n); }
//> ? 0

//- strings
void run() {
    std::string s = "ab"; s += "c"; s += 'd'; s.append("e"); auto t = s + std::to_string(1);
    see(t, t.substr(1, 2), t.size(), t.find("z") == std::string::npos, s == "abcde", strcmp("a", "a"), std::string(2, 'x'));
}
//> "abcde1" "bc" 6 1 1 0 ?

//- characters of a string are changed
void run() { std::string s = "ab"; s[0] = 'x'; see(s); std::string t = "ab"; for (auto& c : t) c -= 32; see(t); }
//> ? ?

//- strings count bytes
void run() { std::string s = "中a"; see(s.size(), s.find("a"), s.substr(3)); }
//> 4 ? ?

//- formatted names
void run() { char b[8]; snprintf(b, sizeof b, "x%d", 1); see(b); std::ostringstream o; o << "x" << 1; see(o.str()); }
//> ? ?

//- references and pointers
void run() { int a = 1; int& r = a; int* p = &a; auto c = r; r++; *p += 2; int v[] = {1, 2, 3}; int* q = v; q++; see(a, c, *q, q[1], *v); }
//> 4 1 2 3 1

//- pointers to arrays
int Sum(const int* p, size_t n) { int s = 0; for (const int* e = p + n; p != e; ++p) s += *p; return s; }
void run() { int v[] = {1, 2, 3}; const int* p = v; p += 2; int* d = v; d[0] = 7; see(Sum(v, 3), *p, v[0]); }
//> 12 3 7

//- optional
void run() { std::optional<int> o = 0; see(o ? 1 : 2); }
//> ?

//- a union shares its storage
union U { int a; unsigned b; };
void run() { U u; u.a = 4; see(u.b); }
//> ?

//- bit fields
struct Bits { unsigned low : 2; };
void run() { Bits b; b.low = 7; see(b.low + 0); }
//> ?

//- casts to types of one word
void run() { see(long(3) << 40, unsigned(-1)); }
//> 3298534883328 4294967295
