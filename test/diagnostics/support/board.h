void fill(float* samples);
int report(const char* format, ...);
