/* Stands in for Git for Windows under wine, by running the Linux git in the same folder.
 * A Linux process can't use a Windows pipe, so its output comes back through a file. */
#include <fcntl.h>
#include <io.h>
#include <stdio.h>
#include <stdlib.h>
#include <windows.h>

typedef char *(*ToUnixPath)(const WCHAR *path);
typedef LONG(WINAPI *SpawnUnix)(char *const args[], int waits);

static void *wine_function(const char *library, const char *name) {
    return GetProcAddress(GetModuleHandleA(library), name);
}

static char *to_utf8(const WCHAR *text) {
    int size = WideCharToMultiByte(CP_UTF8, 0, text, -1, NULL, 0, NULL, NULL);
    char *bytes = malloc(size);
    WideCharToMultiByte(CP_UTF8, 0, text, -1, bytes, size, NULL, NULL);
    return bytes;
}

int wmain(int count, WCHAR **args) {
    ToUnixPath to_unix_path = wine_function("kernel32", "wine_get_unix_file_name");
    SpawnUnix spawn_unix = wine_function("ntdll", "__wine_unix_spawnvp");
    WCHAR folder[MAX_PATH], output[MAX_PATH];
    GetTempPathW(MAX_PATH, folder);
    GetTempFileNameW(folder, L"git", 0, output);

    char **line = calloc(count + 6, sizeof *line);
    line[0] = "/bin/sh";
    line[1] = "-c";
    line[2] = "exec >\"$0\" 2>/dev/null </dev/null; exec git -C \"$@\"";
    line[3] = to_unix_path(output);
    line[4] = to_unix_path(L".");
    for (int index = 1; index < count; index++) line[4 + index] = to_utf8(args[index]);
    int status = spawn_unix(line, TRUE);

    FILE *printed = _wfopen(output, L"rb");
    _setmode(_fileno(stdout), _O_BINARY);
    for (int byte; (byte = getc(printed)) != EOF;) putchar(byte);
    fclose(printed);
    DeleteFileW(output);
    return status;
}
