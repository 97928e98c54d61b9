#include <llvm/ADT/STLExtras.h>
#include <llvm/ADT/StringExtras.h>
#include <llvm/ADT/StringSet.h>
#include <llvm/Support/Regex.h>

#include "scalyc/interface/c_text.h"

namespace scalyc::interface {
namespace {

// With the macros that compilers predefine, and the names that every program has.
constexpr llvm::StringRef keywords = R"(
alignas alignof and and_eq asm auto bitand bitor bool break case catch char char8_t char16_t char32_t class co_await
co_return co_yield compl concept const const_cast consteval constexpr constinit continue decltype default defined
delete do double dynamic_cast else enum explicit export extern false float for friend goto i386 if inline int linux
long main mutable namespace new noexcept not not_eq nullptr operator or or_eq private protected public register
reinterpret_cast requires restrict return short signed sizeof static static_assert static_cast std struct switch
template this thread_local throw true try typedef typeid typename typeof typeof_unqual union unix unsigned using
virtual void volatile wchar_t while xor xor_eq
)";

// The C library's macros and types that a variable's name could be.
constexpr llvm::StringRef library_words = "complex errno imaginary noreturn size_t stderr stdin stdout";

// Each is taken with the suffixes f and l as well.
constexpr llvm::StringRef maths_functions = R"(
acos acosh asin asinh atan atan2 atanh cabs cacos cacosh carg casin casinh catan catanh cbrt ccos ccosh ceil cexp cimag
clog clog10 conj copysign cos cosh cpow cproj creal csin csinh csqrt ctan ctanh drem erf erfc exp exp10 exp2 expm1 fabs
fdim finite floor fma fmax fmin fmod frexp gamma hypot ilogb isinf isnan j0 j1 jn ldexp lgamma llrint llround log log10
log1p log2 logb lrint lround modf nan nearbyint nextafter nexttoward pow pow10 remainder remquo rint round roundeven
scalb scalbln scalbn signbit significand sin sincos sinh sqrt tan tanh tgamma trunc y0 y1 yn
)";

// ISO C, then what POSIX and GNU add that a model's author might think of.
constexpr llvm::StringRef library_names = R"(
abort abs aligned_alloc asctime assert at_quick_exit atexit atof atoi atol atoll bsearch btowc call_once calloc clearerr
clock clock_t complex ctime difftime div div_t errno exit fclose feclearexcept fegetenv fegetround feholdexcept feof
feraiseexcept ferror fesetenv fesetround fetestexcept feupdateenv fflush fgetc fgetpos fgets fopen fpclassify fprintf
fputc fputs fread free freopen fscanf fseek fsetpos ftell fwrite getc getchar getenv gets gmtime imaginary imaxabs
imaxdiv isalnum isalpha isblank iscntrl isdigit isfinite isgraph isgreater isgreaterequal isless islessequal
islessgreater islower isnormal isprint ispunct isspace isunordered isupper iswalnum iswalpha iswblank iswcntrl iswdigit
iswgraph iswlower iswprint iswpunct iswspace iswupper iswxdigit isxdigit labs ldiv llabs lldiv localeconv localtime
longjmp malloc max_align_t mblen mbstowcs mbtowc memchr memcmp memcpy memmove memset mktime noreturn offsetof perror
printf ptrdiff_t putc putchar puts qsort quick_exit raise rand realloc remove rename rewind scanf setbuf setjmp
setlocale setvbuf signal size_t snprintf sprintf srand sscanf stderr stdin stdout strcat strchr strcmp strcoll strcpy
strcspn strerror strftime strlen strncat strncmp strncpy strpbrk strrchr strspn strstr strtod strtof strtok strtol
strtold strtoll strtoul strtoull strxfrm system time time_t timespec_get tmpfile tmpnam tolower toupper towlower
towupper ungetc va_arg va_copy va_end va_list va_start vfprintf vfscanf vprintf vscanf vsnprintf vsprintf vsscanf
wcscat wcschr wcscmp wcscpy wcslen wcstombs wctomb wprintf
BUFSIZ EDOM EOF ERANGE EXIT_FAILURE EXIT_SUCCESS FILE HUGE_VAL INFINITY NAN NULL RAND_MAX

accept access alarm alloca basename bcmp bcopy bind brk bzero chdir chmod chown clock_gettime close connect creat
dirname dlclose dlerror dlopen dlsym dprintf drand48 dup dup2 execl execle execlp execv execve execvp fcntl fdopen ffs
ffsl ffsll fileno fork fstat fsync getcwd getline getopt getpid gettext gettimeofday getuid index initstate ioctl
isascii isatty kill link listen lrand48 lseek memccpy mempcpy mkdir mkstemp mmap mprotect munmap nanosleep nice open
pause pclose pipe poll popen posix_memalign pread pthread_create pthread_join putenv pwrite rand_r random read readlink
realpath recv rindex rmdir sbrk select send setenv setstate shutdown sigaction sleep socket srand48 srandom ssize_t stat
stpcpy stpncpy strcasecmp strdup strncasecmp strndup strnlen strsep swab sync syscall sysconf times toascii truncate
umask unlink unsetenv usleep valloc wait waitpid write
)";

// What the language keeps for compilers, and the families of <stdint.h>, <limits.h>, <float.h> and <math.h>.
constexpr llvm::StringRef families =
    "^(_[_A-Z].*|u?int(_least|_fast)?([0-9]+|max|ptr)_t|U?INT(_LEAST|_FAST)?([0-9]+|MAX|PTR)_(MIN|MAX|C|WIDTH)|"
    "([SUW]?CHAR|U?SHRT|[UW]?INT|U?L?LONG|SIZE|PTRDIFF)_(MIN|MAX|BIT)|(FLT|L?DBL)_[A-Z_0-9]+|M_(E|PI|PI_[24]|SQRT2))$";

void add_words(llvm::StringSet<>& names, llvm::StringRef list, llvm::StringRef suffix = "") {
  llvm::SmallVector<llvm::StringRef> words;
  llvm::SplitString(list, words);
  for (llvm::StringRef word : words) names.insert((word + suffix).str());
}

}  // namespace

bool is_keyword(std::string_view name) {
  static const llvm::StringSet<> listed = [] {
    llvm::StringSet<> names;
    add_words(names, keywords);
    add_words(names, library_words);
    return names;
  }();
  static const llvm::Regex family(families);
  return listed.contains(name) || family.match(name);
}

bool is_reserved(std::string_view name) {
  static const llvm::StringSet<> listed = [] {
    llvm::StringSet<> names;
    add_words(names, library_names);
    for (llvm::StringRef suffix : {"", "f", "l"}) add_words(names, maths_functions, suffix);
    return names;
  }();
  return listed.contains(name) || is_keyword(name);
}

}  // namespace scalyc::interface
